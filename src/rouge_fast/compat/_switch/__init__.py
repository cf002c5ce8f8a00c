"""The import switch, which serves the drop-ins under the import names of the originals."""

from rouge_fast.compat._switch.api import Status, install, status, uninstall

# Stored pickles name these four in this module.
__all__ = ["Status", "install", "status", "uninstall"]
