"""What the loopback provider does for each prompt that has no script, as the steps of a reply."""

HEL, LO, STOP = {"text": "Hel"}, {"text": "lo"}, {"finish": "stop"}
AFTER_HEL = {
    "cut": [],
    "reset": ["reset"],
    "error": [{"error": "overloaded"}],
    "refusal": [{"refusal": "I cannot help."}],
    "stall": ["stall"],
    "wait": ["wait", LO, STOP],
    "linger": [LO, STOP, "linger"],
    "length": [LO, {"finish": "length"}],
    "content_filter": [LO, {"finish": "content_filter"}],
}


def steps_for(prompt, has_called_tools):
    match prompt.split():
        case [status] if status.isdigit():
            return [{"status": int(status)}]
        case ["call", *tools] if not has_called_tools:
            return [*({"call": [tool, "{}"]} for tool in tools), {"finish": "tool_calls"}]
        case ["empty"]:
            return [STOP]
        case ["think"]:
            return ["reasoning"] * 20 + [HEL, LO, STOP]
        case ["count", chunks]:
            return [{"words": int(chunks)}, HEL, LO, STOP]
    return [HEL, *AFTER_HEL.get(prompt, [LO, STOP])]
