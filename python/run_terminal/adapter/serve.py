"""The adapter's side of the protocol: one JSON line in, one JSON line out."""

import json
import sys
from collections.abc import Callable, Mapping
from typing import Any

Operation = Callable[[Any], object]


def answer(operation: Operation, given: object) -> dict[str, Any]:
    try:
        return {"result": operation(given)}
    except Exception as error:
        code, field = getattr(error, "code", type(error).__name__), getattr(error, "field", None)
        return {"error": {"code": code, "field": field, "message": str(error)}}


def serve(hello: Mapping[str, object], operations: Mapping[str, Operation]) -> None:
    print(json.dumps({"protocol": 1, **hello}), flush=True)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        response = answer(lambda sent: operations[sent["op"]](sent["input"]), request)
        print(json.dumps({"id": request["id"], **response}), flush=True)
