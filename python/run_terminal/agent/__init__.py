"""`Agent`: a prompt in, one true outcome out."""

from ..contract.outcome import TerminalReason

__all__ = ["TerminalReason"]
