"""`follow` for agent frameworks and providers' clients, and the kit to write one for any other.

Each module loads only its own framework.
"""

from ..reply.call import Call
from ..reply.chunks import (
    read_anthropic_messages,
    read_chat_completions,
    read_converse_stream,
    read_responses,
)
from ..reply.reader import Flaw, Reply
from .chat import CutOff, Step, UserSaid
from .guard import following
from .memory import Memory
from .tools import using_tool

__all__ = [
    "Call",
    "CutOff",
    "Flaw",
    "Memory",
    "Reply",
    "Step",
    "UserSaid",
    "following",
    "read_anthropic_messages",
    "read_chat_completions",
    "read_converse_stream",
    "read_responses",
    "using_tool",
]
