import pytest

from rouge_fast._utils.errors import IN_COMMAND
from tests.cli.conftest import _in_scratch_folder, block_size, run  # noqa: F401


@pytest.fixture(autouse=True)
def _messages_name_flags():
    """Most of these tests read with the command's arguments, so messages should name flags."""
    token = IN_COMMAND.set(True)
    yield
    IN_COMMAND.reset(token)
