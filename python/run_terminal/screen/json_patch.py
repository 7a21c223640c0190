"""JSON Patch (RFC 6902), with which AG-UI changes an activity."""

from copy import deepcopy
from typing import Any

from ..contract.json_value import same_json


def patched(document: Any, patch: list[Any]) -> Any:
    """A copy. It raises if the patch does not fit."""
    root = {"": deepcopy(document)}
    for step in patch:
        op = step["op"]
        if op in ("move", "copy"):
            owner, key = _place(root, step["from"])
            step = {**step, "value": owner[key]}
            if op == "move":
                del owner[key]
        owner, key = _place(root, step["path"])
        if op in ("remove", "replace"):
            del owner[key]
        if op in ("add", "replace", "move", "copy") and isinstance(owner, list):
            owner.insert(key, deepcopy(step["value"]))
        elif op in ("add", "replace", "move", "copy"):
            owner[key] = deepcopy(step["value"])
        elif op != "remove" and not (op == "test" and same_json(owner[key], step["value"])):
            raise ValueError("the patch does not fit")
    return root[""]


def _place(root: Any, pointer: str) -> tuple[Any, Any]:
    owner: Any = [root]
    key: Any = 0
    for name in str.split(pointer, "/"):
        owner = owner[key]
        if isinstance(owner, list):
            key = len(owner) if name == "-" else range(len(owner) + 1).index(int(name))
        else:
            key = name.replace("~1", "/").replace("~0", "~")
    return owner, key
