"""The three streaming formats. Each method gives the server-sent events for one step of a reply."""

import json
from uuid import uuid4


def sse(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def typed(kind, **fields):
    return sse({"type": kind, **fields}, kind)


class ChatCompletions:
    def __init__(self):
        self.calls = 0

    def delta(self, delta, finish_reason=None):
        head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        return sse(
            head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}
        )

    def begin(self):
        return self.delta({"role": "assistant", "content": ""})

    def text(self, text):
        return self.delta({"content": text})

    def reasoning(self):
        return self.delta({"reasoning_content": "Hm. "})

    def refusal(self, text):
        return self.delta({"refusal": text}) + self.finish("stop")

    def keep_alive(self):
        return ": keep-alive\n\n" + self.delta({"content": "", "tool_calls": []})

    def call(self, call_id, name):
        function = {"name": name, "arguments": "{}"}
        call = {"index": self.calls, "id": call_id, "type": "function", "function": function}
        self.calls += 1
        return self.delta({"tool_calls": [call]})

    def error(self, message):
        return sse({"error": {"message": message}})

    def finish(self, reason):
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        tail = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        return (
            self.delta({}, reason)
            + sse(tail | {"choices": [], "usage": usage})
            + "data: [DONE]\n\n"
        )


class Responses:
    def __init__(self):
        self.id = f"resp_{uuid4().hex}"
        self.items = []
        self.count = 0

    def event(self, kind, **fields):
        self.count += 1
        return typed(f"response.{kind}", sequence_number=self.count, **fields)

    def response(self, status, **fields):
        head = {
            "id": self.id,
            "object": "response",
            "created_at": 1,
            "model": "m",
            "status": status,
        }
        settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        return head | settings | {"output": self.items} | fields

    def place(self):
        return {"output_index": len(self.items) - 1, "item_id": self.items[-1]["id"]}

    def open(self, kind, **fields):
        closed = self.close()
        self.items.append({"type": kind, "id": f"i{self.count}", "status": "in_progress", **fields})
        return closed + self.item_event("added")

    def close(self):
        if not self.items or self.items[-1]["status"] == "completed":
            return ""
        self.items[-1]["status"] = "completed"
        return self.item_event("done")

    def item_event(self, word):
        return self.event(
            f"output_item.{word}", output_index=len(self.items) - 1, item=self.items[-1]
        )

    def is_in(self, kind):
        return self.items and self.items[-1]["type"] == kind

    def begin(self):
        return self.event("created", response=self.response("in_progress"))

    def part(self, kind, field, text, **fields):
        opened = ""
        if not self.is_in("message"):
            opened = self.open("message", role="assistant", content=[])
            part = {"type": kind, field: "", **fields}
            self.items[-1]["content"].append(part)
            opened += self.event("content_part.added", content_index=0, part=part, **self.place())
        self.items[-1]["content"][0][field] += text
        delta = {"content_index": 0, "delta": text, "logprobs": []}
        return opened + self.event(f"{kind}.delta", **delta, **self.place())

    def text(self, text):
        return self.part("output_text", "text", text, annotations=[])

    def refusal(self, text):
        ended = self.close()
        self.items.clear()
        return ended + self.part("refusal", "refusal", text) + self.finish("stop")

    def reasoning(self):
        opened = ""
        if not self.is_in("reasoning"):
            opened = self.open("reasoning", summary=[])
            part = {"summary_index": 0, "part": {"type": "summary_text", "text": ""}}
            opened += self.event("reasoning_summary_part.added", **part, **self.place())
        delta = {"summary_index": 0, "delta": "Hm. "}
        return opened + self.event("reasoning_summary_text.delta", **delta, **self.place())

    def keep_alive(self):
        return ": keep-alive\n\n"

    def call(self, call_id, name):
        opened = self.open("function_call", call_id=call_id, name=name, arguments="")
        self.items[-1]["arguments"] = "{}"
        return opened + self.event("function_call_arguments.delta", delta="{}", **self.place())

    def hosted_call(self):
        return self.open("web_search_call", action={"type": "search", "query": "q"})

    def hosted_result(self):
        return self.close()

    def hosted_approval(self):
        return self.open("mcp_approval_request", server_label="s", name="pay", arguments="{}")

    def error(self, message):
        error = {"code": "server_error", "message": message}
        return self.event("failed", response=self.response("failed", error=error))

    def finish(self, reason):
        details = {"input_tokens_details": {"cached_tokens": 0}}
        details |= {"output_tokens_details": {"reasoning_tokens": 0}}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2, **details}
        why = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reason)
        status = "incomplete" if why else "completed"
        closed = self.close()
        response = self.response(status, usage=usage, incomplete_details=why and {"reason": why})
        return closed + self.event(status, response=response)


class AnthropicMessages:
    USAGE = (("input_tokens", 1), ("output_tokens", 1))

    def __init__(self):
        self.index, self.kind = -1, None

    def open(self, kind, **fields):
        closed = self.close()
        self.index, self.kind = self.index + 1, kind
        block = {"type": kind, **fields}
        return closed + typed("content_block_start", index=self.index, content_block=block)

    def close(self):
        return typed("content_block_stop", index=self.index) if self.kind else ""

    def delta(self, kind, **fields):
        return typed("content_block_delta", index=self.index, delta={"type": kind, **fields})

    def begin(self):
        message = {
            "id": uuid4().hex,
            "type": "message",
            "role": "assistant",
            "model": "m",
            "content": [],
        }
        return typed("message_start", message=message | {"usage": dict(self.USAGE)})

    def text(self, text):
        opened = "" if self.kind == "text" else self.open("text", text="")
        return opened + self.delta("text_delta", text=text)

    def refusal(self, _):
        return self.finish("content_filter")

    def reasoning(self):
        opened = "" if self.kind == "thinking" else self.open("thinking", thinking="", signature="")
        return opened + self.delta("thinking_delta", thinking="Hm. ")

    def keep_alive(self):
        return typed("ping")

    def call(self, call_id, name):
        opened = self.open("tool_use", id=call_id, name=name, input={})
        return opened + self.delta("input_json_delta", partial_json="{}")

    def hosted_call(self):
        return self.open("server_tool_use", id="s", name="web_search", input={})

    def hosted_result(self):
        return self.open("web_search_tool_result", tool_use_id="s", content=[])

    def error(self, message):
        return typed("error", error={"type": "overloaded_error", "message": message})

    def finish(self, reason):
        words = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens"}
        delta = {"stop_reason": (words | {"content_filter": "refusal"}).get(reason, reason)}
        ending = typed("message_delta", delta=delta, usage=dict(self.USAGE)) + typed("message_stop")
        return self.close() + ending


DIALECTS = {"completions": ChatCompletions, "responses": Responses, "messages": AnthropicMessages}
