"""A supervisor that takes orders, one a line: owner.py TARGET SETTINGS. It reports each event.

It uses only what the first release has, unless it is ordered to do more.
"""

import asyncio
import json
import sys

from run_terminal import RunTerminal, Supervisor, open_ledger

target, settings = sys.argv[1], json.loads(sys.argv[2])
answers, runs, replies = {}, {}, []


def report(event, run_id, **fields):
    """In one write, since threads report too, and `print` may write the line's end separately."""
    sys.stdout.write(json.dumps({"event": event, "run_id": run_id, **fields}) + "\n")
    sys.stdout.flush()


async def work(run):
    answers[run.run_id], runs[run.run_id] = asyncio.Future(), run
    report("began", run.run_id)
    return await answers[run.run_id]


def use(run, model, tokens, how):
    from run_terminal.frameworks import following

    if how == "added":
        return run.add_usage(model, input_tokens=tokens)
    replies.append(guard := following(run))
    call = guard.__enter__().begin_call("asked" if how == "answered" else model)
    call.model = model
    call.usage(input_tokens=tokens, output_tokens=0)
    call.content()
    if how == "answered":
        call.finish("stop")
    elif how == "failed":
        call.fail(ConnectionError("cut"))
    return how == "under way" or call.end(raising=False)


async def obey(ledger, supervisor, do, run_id, **options):
    try:
        match do:
            case "run":
                if parent := options.get("parent"):
                    options["parent"] = runs[parent]
                by = Supervisor() if options.pop("is_unstored", False) else supervisor
                outcome = await by.run(work, run_id, **options)
                report("ended", run_id, said=outcome.error or outcome.reason)
            case "submit":
                handle = await supervisor.submit(work, run_id=run_id, **options)
                report("submitted", run_id, said=handle.is_new)
            case "inputs":
                report("inputs", run_id, said=runs[run_id].inputs)
            case "return":
                answers[run_id].set_result(options.get("result", "Hello"))
            case "throw":
                answers[run_id].set_exception(ValueError("broken"))
            case "use":
                use(runs[run_id], **options)
                report(f"used {options['tokens']}", run_id)
            case "emit":
                runs[run_id].emit(options["text"])
            case "read":
                async for each in (await supervisor.attach(run_id)).events():
                    end = each.outcome and [
                        each.outcome.output,
                        each.outcome.error or each.outcome.reason,
                    ]
                    report(f"read {each.number}", run_id, said=end or each.text)
            case "wait":
                report("waited", run_id, said=(await supervisor.wait(run_id)).output)
            case "deliver":
                await supervisor.deliver(lambda each: report("sent", each.run_id))
            case "observe":
                await asyncio.to_thread(ledger.observe, run_id, RunTerminal("ok", "idle"))
            case "close":
                await asyncio.to_thread(ledger.close)
                report("closed", run_id)
    except Exception as error:
        report("ended", run_id, said=error.code)


async def main():
    with open_ledger(target, lock_timeout=settings.pop("lock_timeout")) as ledger:
        supervisor = Supervisor(ledger, **settings)
        report("ready", "")
        async with asyncio.TaskGroup() as tasks:
            while line := await asyncio.to_thread(sys.stdin.readline):
                tasks.create_task(obey(ledger, supervisor, **json.loads(line)))


asyncio.run(main())
