def scan_lines(data: bytes, start: int, limit: int) -> tuple[int, int, int]: ...
def without_ascii_runs(data: bytes) -> bytes: ...
def split_json(
    data: bytes, start: int, stop: int, line: int, separators: bytes, max_size: int, max_depth: int
) -> tuple[list[int], list[int], list[int], bool, int]: ...
def split_rows(
    data: bytes,
    start: int,
    line: int,
    header: bytes,
    delimiter: int,
    quoting: bool,
    one_line: bool,
    max_size: int,
    columns: list[list[str]],
    lines: list[int],
    spellings: list[str] | None,
) -> tuple[int, int]: ...
