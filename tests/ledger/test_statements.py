"""An SDK sends only the statements of docs/generated, and only with their own parameters."""

import json
import re
import subprocess

import pytest

from run_terminal.ledger.stores.statements import DATABASES, load_block, read_files
from tools.generate import FOLDER, sql_page
from tools.node import CURRENT, ROOT

STEPS = [
    ("lock_keys", {"keys": ["only PostgreSQL has it"]}, None),
    ("signal(listed_signals)", {"signals": []}, None),
    ("signal(listed_signals)", {"signals": [], "reads_nothing": 1}, None),
    ("get", {"run_id": "a", "runid": "a"}, r"get: unknown parameters \[.?runid.?\], missing \[\]"),
    ("get", {"run_id": "a", "now": 1}, r"get: unknown parameters \[.?now.?\], missing \[\]"),
    ("get", {}, r"get: unknown parameters \[\], missing \[.?run_id.?\]"),
    ("lock_keys", {"key": []}, r"unknown parameters \[.?key.?\], missing \[.?keys.?\]"),
    ("select_runs", {}, "does not list select_runs as sent"),
]


def in_node(script, given):
    header = f"""
        import {{ loadBlock }} from "./typescript/dist/esm/ledger/stores/statements.js";
        import {{ openLedger }} from "run-terminal/ledger";
        const [given, print] = [{json.dumps(given)}, (it) => console.log(JSON.stringify(it))];"""
    command = [CURRENT.program, "--input-type=module", "--eval", header + script]
    return json.loads(subprocess.check_output(command, cwd=ROOT))


def plain(sql):
    return tuple(re.findall(r"'[^']*'|\w+|\S", re.sub(r":\w+|\$\d+", "?", sql)))


@pytest.mark.parametrize("database", DATABASES)
def test_the_generated_sql_is_fresh(database):
    is_fresh = (FOLDER / f"{database}.sql").read_text() == sql_page(database)
    assert is_fresh, "run `make generate`"


@pytest.mark.parametrize("database", DATABASES)
def test_it_has_every_statement_that_either_sdk_can_send(database, typescript):
    blocks = [(name, (database,)) for name in read_files(database)[1]]
    script = "print(given.flatMap(([name, files]) => loadBlock(name, ...files).statements))"
    sent = [each["sql"] for each in in_node(script, blocks)]
    sent += [each.sql for name, files in blocks for each in load_block(name, files).statements]
    page = re.sub(r"(?m)^(--|\\).*", "", (FOLDER / f"{database}.sql").read_text())
    assert set(map(plain, sent)) == set(map(plain, page.split(";\n")[:-1]))


def test_python_refuses_a_wrong_step(ledger):
    for block, given, error in STEPS:
        if error:
            with pytest.raises(TypeError, match=error):
                ledger._store.ask("write", (block, given))
        else:
            ledger._store.ask("write", (block, given))


def test_typescript_refuses_a_wrong_step(target, typescript):
    script = """
        const ledger = await openLedger(given.target);
        const { store } = ledger[Symbol.for("run-terminal.line")](60_000);
        const tell = (step) => store.ask("write", [step]).then(() => "", String);
        print(await Promise.all(given.steps.map(tell)));
        await ledger.close();"""
    said = in_node(script, {"target": target, "steps": [step[:2] for step in STEPS]})
    for text, (_, _, error) in zip(said, STEPS, strict=True):
        assert re.search(f"TypeError: .*{error}" if error else "^$", text)
