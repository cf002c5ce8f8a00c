"""A drop-in for pyrouge 0.1.3 that needs neither Perl nor a settings file."""

from rouge_fast.compat.pyrouge.Rouge155 import Rouge155

__all__ = ["Rouge155"]
