"""Drop-ins for other ROUGE scorers, and a switch that serves them under the originals' names."""

from rouge_fast.compat._switch import Status, install, status, uninstall

__all__ = ["Status", "install", "status", "uninstall"]
