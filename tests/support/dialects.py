"""The three streaming formats. Each method gives the server-sent events for one step of a reply."""

import json
from uuid import uuid4


def sse(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def typed(kind, **fields):
    return sse({"type": kind, **fields}, kind)


def halves(text):
    return text[: len(text) - 4], text[len(text) - 4 :]


class ChatCompletions:
    def __init__(self, request):
        self.head = {
            "id": uuid4().hex,
            "object": "chat.completion.chunk",
            "created": 1,
            "model": "m",
        }
        self.message, self.reason = {"role": "assistant", "content": None}, None
        self.gives_usage = (request.get("stream_options") or {}).get("include_usage")

    def delta(self, delta, finish_reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return sse(self.head | {"choices": [choice]})

    def begin(self):
        return self.delta({"role": "assistant", "content": ""})

    def text(self, text):
        self.message["content"] = (self.message["content"] or "") + text
        return self.delta({"content": text})

    def reasoning(self):
        return self.delta({"reasoning_content": "Hm. "})

    def refusal(self, text):
        self.message["refusal"] = text
        return self.delta({"refusal": text}) + self.finish("stop")

    def keep_alive(self):
        return ": keep-alive\n\n" + self.delta({"content": "", "tool_calls": []})

    def call(self, call_id, name, arguments="{}"):
        calls = self.message.setdefault("tool_calls", [])
        call, place = {"id": call_id, "type": "function"}, {"index": len(calls)}
        calls.append(call | {"function": {"name": name, "arguments": arguments}})
        parts = [call | {"function": {"name": name, "arguments": ""}}]
        parts += [{"function": {"arguments": half}} for half in halves(arguments)]
        return "".join(self.delta({"tool_calls": [place | part]}) for part in parts)

    def error(self, message, code=None):
        return sse({"error": {"message": message, "code": code}})

    def usage(self):
        details = {"prompt_tokens_details": {"cached_tokens": 4}}
        details |= {"completion_tokens_details": {"reasoning_tokens": 2}}
        return {
            "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15, **details}
        }

    def finish(self, reason):
        """With no reason, this is a server that never gives one."""
        self.reason = reason
        usage = sse(self.head | {"choices": []} | self.usage()) if self.gives_usage else ""
        return (self.delta({}, reason) if reason else "") + usage + "data: [DONE]\n\n"

    def whole(self):
        choice = {"index": 0, "message": self.message, "finish_reason": self.reason}
        return self.head | {"object": "chat.completion", "choices": [choice]} | self.usage()


class Responses:
    def __init__(self, _):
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
        self.items.append({"type": kind, "id": uuid4().hex, "status": "in_progress", **fields})
        return closed + self.item_event("added")

    def close(self, status="completed"):
        if not self.items or self.items[-1]["status"] != "in_progress":
            return ""
        item, last = self.items[-1], ""
        if item["type"] == "function_call":
            whole = {"name": item["name"], "arguments": item["arguments"]}
            last = self.event("function_call_arguments.done", **whole, **self.place())
        item["status"] = status
        return last + self.item_event("done")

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

    def call(self, call_id, name, arguments="{}"):
        opened = self.open("function_call", call_id=call_id, name=name, arguments="")
        self.items[-1]["arguments"] = arguments
        return opened + "".join(
            self.event("function_call_arguments.delta", delta=half, **self.place())
            for half in halves(arguments)
        )

    def hosted_call(self):
        opened = self.open("web_search_call", action={"type": "search", "query": "q"})
        return opened + self.event("web_search_call.in_progress", **self.place())

    def hosted_result(self):
        return self.close()

    def hosted_approval(self):
        return self.open("mcp_approval_request", server_label="s", name="pay", arguments="{}")

    def error(self, message, code="server_error"):
        error = {"code": code, "message": message}
        return self.event("failed", response=self.response("failed", error=error))

    def finish(self, reason):
        details = {"input_tokens_details": {"cached_tokens": 4}}
        details |= {"output_tokens_details": {"reasoning_tokens": 2}}
        usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15, **details}
        why = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reason)
        status = "incomplete" if why else "completed"
        closed = self.close(status)
        self.last = self.response(status, usage=usage, incomplete_details=why and {"reason": why})
        return closed + self.event(status, response=self.last)

    def whole(self):
        return self.last


class AnthropicMessages:
    def __init__(self, _):
        self.kind, self.blocks = None, []
        self.message = {"id": uuid4().hex, "type": "message", "role": "assistant", "model": "m"}
        self.usage = {"input_tokens": 6, "cache_read_input_tokens": 4, "output_tokens": 5}
        self.usage["cache_creation_input_tokens"] = 0

    def place(self):
        return {"index": len(self.blocks) - 1}

    def open(self, kind, **fields):
        closed, self.kind = self.close(), kind
        self.blocks.append({"type": kind, **fields})
        return closed + typed("content_block_start", content_block=self.blocks[-1], **self.place())

    def close(self):
        kind, self.kind = self.kind, None
        return typed("content_block_stop", **self.place()) if kind else ""

    def delta(self, kind, **fields):
        return typed("content_block_delta", delta={"type": kind, **fields}, **self.place())

    def begin(self):
        so_far = {"content": [], "usage": self.usage | {"output_tokens": 1}}
        return typed("message_start", message=self.message | so_far)

    def text(self, text):
        opened = "" if self.kind == "text" else self.open("text", text="")
        self.blocks[-1]["text"] += text
        return opened + self.delta("text_delta", text=text)

    def refusal(self, _):
        return self.finish("content_filter")

    def reasoning(self):
        opened = "" if self.kind == "thinking" else self.open("thinking", thinking="", signature="")
        return opened + self.delta("thinking_delta", thinking="Hm. ")

    def keep_alive(self):
        return typed("ping")

    def call(self, call_id, name, arguments="{}", kind="tool_use"):
        opened = self.open(kind, id=call_id, name=name, input={})
        self.blocks[-1]["input"] = json.loads(arguments) if arguments.endswith("}") else {}
        deltas = (self.delta("input_json_delta", partial_json=half) for half in halves(arguments))
        return opened + "".join(deltas)

    def hosted_call(self):
        return (
            self.call("srvtoolu_1", "web_search", '{"query": "q"}', "server_tool_use")
            + self.close()
        )

    def hosted_result(self):
        return self.open("web_search_tool_result", tool_use_id="srvtoolu_1", content=[])

    def error(self, message, code="overloaded_error"):
        return typed("error", error={"type": code, "message": message})

    def finish(self, reason):
        words = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens"}
        self.delta_of_end = {
            "stop_reason": (words | {"content_filter": "refusal"}).get(reason, reason)
        }
        ending = typed("message_delta", delta=self.delta_of_end, usage=self.usage)
        return self.close() + ending + typed("message_stop")

    def whole(self):
        return self.message | self.delta_of_end | {"content": self.blocks, "usage": self.usage}


DIALECTS = {"completions": ChatCompletions, "responses": Responses, "messages": AnthropicMessages}
