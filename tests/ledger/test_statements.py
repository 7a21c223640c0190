"""Both SDKs make the same statements of schema/ledger, whose fragments stay shallow."""

import json
import re
import subprocess

import pytest

from run_terminal.ledger.stores.statements import DATABASES, read_files, slots_of, statements_of
from tools.node import CURRENT, ROOT

CHOICES = {"filters": "if_key if_model if_tags", "successors": "one_run", "which": "if_listed"}
CHOICES |= {"view": "as_records", "by1": "by_model", "by2": "by_tag_2", "by3": "by_nothing"}
SCRIPT = """
    import { statementsOf } from "./typescript/dist/esm/ledger/stores/statements.js";
    const statements = JSON.parse(process.argv[1]).flatMap((each) => statementsOf(...each));
    console.log(JSON.stringify(statements.map(({ sql }) => sql)));"""


@pytest.mark.parametrize("database", DATABASES)
def test_both_sdks_send_the_same_text(database, typescript):
    blocks = [
        (database, name, *(CHOICES[slot] for slot in slots_of(database, name)))
        for name in read_files(database)
    ]
    command = [CURRENT.program, "--input-type=module", "--eval", SCRIPT, json.dumps(blocks)]
    in_python = [each.sql for block in blocks for each in statements_of(*block)]
    if database == "sqlite":
        in_python = [re.sub(r":\w+", "?", sql) for sql in in_python]
    assert json.loads(subprocess.check_output(command, cwd=ROOT)) == in_python


def test_only_the_merge_is_a_fragment_with_fragments():
    text = "".join(file.read_text() for file in (ROOT / "schema/ledger").glob("*.sql"))
    blocks = re.split(r"(?m)^-- (?=name|fragment|signal|listed signal)", text)
    nested = [each.split()[1] for each in blocks if re.match(r"(?s)fragment.*\{\w+\}", each)]
    assert nested == ["merge"]
