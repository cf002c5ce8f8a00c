"""The options that every reader shares, and the limits on what is read."""

from typing import NamedTuple

from rouge_fast._utils.errors import InputError, spell_option, unknown_name

FORMATS = (
    "lines",
    "jsonl",
    "json",
    "csv",
    "tsv",
    "parquet",
    "arrow",
    "excel",
    "fairseq",
    "id-text",
)


class ReadOptions(NamedTuple):
    input_format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quoting: bool = True
    max_line_bytes: int = 100_000_000
    max_json_depth: int = 100

    def checked(self) -> "ReadOptions":
        """Return the options with "tab" turned into a tab, or raise if one cannot be used."""
        if self.input_format not in (None, *FORMATS):
            raise unknown_name("input_format", self.input_format, FORMATS)
        try:
            "a".encode(self.encoding or "utf-8").decode(self.encoding or "utf-8", "replace")
        except (LookupError, ValueError):
            raise InputError(
                f"unknown encoding {self.encoding!r}; common ones are gbk, big5, shift_jis, euc_kr "
                "and cp1252",
                option="encoding",
            ) from None
        delimiter = "\t" if self.delimiter in ("tab", "\\t") else self.delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise InputError(
                f"give {spell_option('delimiter')} one character other than a quotation mark, or "
                "'tab'",
                option="delimiter",
            )
        return self._replace(delimiter=delimiter)
