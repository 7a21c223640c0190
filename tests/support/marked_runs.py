"""Runs by a real supervisor, with markup in every field that a user or a model can fill."""

from run_terminal import RunTerminal, Supervisor

NAMES = ("id", "child", "key", "owner", "tag", "value", "model", "code", "call", "tool", "data")
WORDS = (
    *("input", "text", "reasoning", "retracted", "arguments", "result", "error", "published"),
    *("request", "output", "detail", "late", "undelivered"),
)


def marked(field):
    return f"""{field}"'></a></title><img src=x onerror=alert(1)>&amp;#/?"""


def add_marked_runs(ledger):
    """The run `marked("id")` has a failed child and a parked delivery."""
    supervisor = Supervisor(ledger, name=marked("owner"), keep_events=600)

    async def fail(run):
        raise RuntimeError(marked("detail"))

    async def work(run):
        run.add_usage(marked("model"), input_tokens=7, output_tokens=2)
        draft, reply = run.message(), run.message()
        draft.emit(marked("retracted"))
        draft.retract()
        reply.reason(marked("reasoning"))
        reply.emit(marked("text") + "\u202e\ud800.")
        reply.tool_call(marked("call"), marked("tool"), {"q": marked("arguments")})
        run.tool_result(marked("call"), marked("result"))
        run.tool_result(marked("call"), error=marked("error"))
        run.publish(marked("data"), marked("published"))
        await supervisor.run(fail, marked("child"), parent=run)
        run.request_input([{"id": "r", "message": marked("request")}])
        return marked("output")

    named = {"key": marked("key"), "tags": {marked("tag"): marked("value")}}
    supervisor.run_sync(work, run_id=marked("id"), input=marked("input"), deliver=True, **named)
    ledger.observe(marked("id"), RunTerminal("aborted", "external", marked("late")))
    ledger.start("coded", marked("key"))
    ledger.finish("coded", RunTerminal("failed", "provider"), code=marked("code"))
    [delivery] = ledger.claim_deliveries()
    ledger.postpone(delivery, marked("undelivered"), max_attempts=1)
    return supervisor
