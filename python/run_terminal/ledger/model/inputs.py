"""How many inputs may wait for their answer on one key (TURN-13)."""

from ...contract.errors import ContractError

MAX_COUNT = 100_000
MAX_SIZE = 32_000_000  # Code points of JSON.


def too_many_inputs(key: str | None) -> ContractError:
    limits = f"{MAX_COUNT} waiting inputs, of {MAX_SIZE} code points together"
    return ContractError("too_many_inputs", "key", key, f"a key with at most {limits}")
