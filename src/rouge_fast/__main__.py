"""`python -m rouge_fast` is the `rouge-fast` command."""

import sys

from rouge_fast.cli import main

if __name__ == "__main__":
    sys.exit(main())
