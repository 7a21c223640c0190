"""`Reply`: all that one agent run says. Each request to a model within it is a `Call`."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, cast, get_args

from ..contract.checks import check_word
from ..contract.errors import ContractError
from .call import Call, Shared
from .errors import Codes
from .idle_hold import IdleHold
from .listener import Listener
from .requests import Asked
from .verdict import Verdict

Flaw = Literal[
    "no_finish_reason",
    "length_truncated",
    "content_filtered",
    "refused",
    "empty_reply",
    "step_limit",
]


class Reply:
    """Once the run has had a signal, no call and no tool can begin: trying raises."""

    def __init__(self, listener: Listener, accept: Iterable[Flaw], codes: Codes) -> None:
        if isinstance(accept, str) or not isinstance(accept, Iterable):
            raise ContractError("not_a_list", "accept", accept)
        accepted: set[str] = {check_word("accept", each, get_args(Flaw)) for each in accept}
        self._listener = listener
        self._shared = Shared(listener, Verdict(listener), IdleHold(listener), accepted, codes)

    def begin_call(
        self, model: str | None = None, *, place: Sequence[int | str] = (), shown: bool = True
    ) -> Call:
        """In a `place`, numbers are steps that follow each other, and texts name branches."""
        self._listener.refuse_if_signalled()
        return Call(self._shared, model, tuple(place), shown=shown)

    def begin_tool(self, id: Hashable) -> None:
        """Holds the idle clock, but not for a call that the tool makes."""
        self._listener.refuse_if_signalled()
        self._shared.hold.begin_tool(id)

    def end_tool(self, id: Hashable) -> None:
        self._shared.hold.end_tool(id)

    def tool_result(self, id: str, output: object = None, error: object = None) -> None:
        """Ends the tool too. Any value will do, and a hidden call's tool gives no event."""
        self.end_tool(id)
        self._shared.give_result(id, output, error)

    def request_input(self, requests: Iterable[Asked] = ()) -> None:
        """Like the run's, but any values will do. A shown call's tool and input are filled in."""
        self._shared.request_input(requests)

    def accept(self, flaw: Flaw) -> None:
        """For the calls that end from now on."""
        self._shared.accepted.add(check_word("accept", flaw, get_args(Flaw)))

    def forgive(self) -> None:
        """The framework has an answer of its own for the calls that have failed so far."""
        self._shared.verdict.forgive()

    def fault(self) -> Exception | None:
        """That of an ended call which no later one has made good."""
        return self._shared.verdict.fault()

    def close(self) -> None:
        for call in list(self._shared.open_calls):
            cast(Call, call).abandon()
        self._shared.hold.close()
        self._shared.verdict.close()
