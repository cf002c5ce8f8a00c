from tests.cli.conftest import _in_scratch_folder, block_size, run  # noqa: F401
