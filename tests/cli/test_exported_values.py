"""Whatever a ledger holds can be exported, validated and imported, and comes back unchanged."""

import json
from functools import reduce

import pytest

from run_terminal import RunEvent, RunTerminal, open_ledger
from tests.support.writers import Writer

DONE = RunTerminal("ok", "completion")
LONG_ID = 1234567890123456789
MARK = 7654321


def nested(depth):
    return reduce(lambda inner, _: [inner], range(depth), 1)


def store(path, value, asked=None):
    with open_ledger(path) as ledger:
        ledger.start("a", input=value, keep_events=3600, deliver=True)
        ledger.append_events("a", [RunEvent(1, "data", name="n", value=value)])
        requests = [{"id": "r", "value": value if asked is None else asked}]
        ledger.finish("a", DONE, code="input_required", requests=requests)
        ledger.claim_deliveries()[0].save_sync(value)


def make_the_round(cli, tmp_path, name="a.jsonl"):
    assert cli("export", "a.db", "-o", name).returncode == 0
    for target in (name, "a.db"):
        assert cli("validate", target).stdout == f"{target}: 1 row, all valid\n"
    assert cli("import", "b.db", name).stdout == "1 added, 0 updated, 0 unchanged\n"
    assert cli("import", "a.db", name).stdout == "0 added, 0 updated, 1 unchanged\n"
    exported = (tmp_path / name).read_text("utf-8")
    assert cli("export", "b.db").stdout == exported
    return json.loads(exported)


@pytest.mark.parametrize(
    ("value", "asked"),
    [({"\udc00": "a\ud83d\0"}, None), (nested(100), nested(98)), ("😀" * 999_998, 1)],
    ids=["surrogates", "deepest", "longest"],
)
def test_values_at_the_limits(cli, tmp_path, value, asked):
    store(tmp_path / "a.db", value, asked)
    row = make_the_round(cli, tmp_path)
    assert [row["input"], row["events"][0]["value"], row["progress"]] == [value] * 3


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_an_export_may_have_any_name(cli, tmp_path, name):
    store(tmp_path / "a.db", "😀" * 999_998, 1)
    make_the_round(cli, tmp_path, name)


@pytest.mark.parametrize(
    "command",
    [["show", "a"], ["tail", "a"], ["wait", "a"], ["runs", "--with-output"]],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_commands_print_lone_surrogates(cli, tmp_path, command, options):
    store(tmp_path / "a.db", {"\udc00": "a\ud83d"})
    done = cli(command[0], "a.db", *command[1:], *options)
    assert done.returncode == 0, done.stderr


def test_halves_that_a_program_has_joined_are_one_character(memory):
    memory.finish("a", DONE, output="".join(["a\ud83d", "\ude00b"]))
    assert memory.outcome("a").output == "a😀b"


def test_counts_of_no_status(memory):
    memory.start("a")
    assert (memory.counts(status=[]), len(memory.counts())) == ([], 1)


def test_yaml_keeps_large_floats(cli, tmp_path):
    store(tmp_path / "a.db", [1e300, 1e-300])
    (tmp_path / "a.yaml").write_text(f"- {cli('export', 'a.db').stdout}")
    assert cli("import", "a.db", "a.yaml").stdout == "0 added, 0 updated, 1 unchanged\n"


@pytest.fixture
def node(typescript, tmp_path):
    with Writer("node") as writer:
        writer.call("open", target=str(tmp_path / "a.db"))
        yield writer


def test_each_sdk_imports_the_others_export_unchanged(cli, tmp_path, node):
    store(tmp_path / "a.db", {"b": [1.0, 1e-07, -0.0], "10": 1e20, "2": 1e300})
    (of_node,), of_python = node.call("export"), cli("export", "a.db").stdout
    assert json.loads(of_node) == json.loads(of_python)
    assert cli("import", "a.db", "-", stdin=of_node).stdout == "0 added, 0 updated, 1 unchanged\n"
    assert node.call("import", rows=[json.loads(of_node)])["unchanged"] == 1
    assert node.call("import", rows=[json.loads(of_python)])["unchanged"] == 1


def test_a_value_that_is_longer_in_python_is_imported(cli, node):
    node.call("start", run_id="a", input=[1e-7] * 199_999)
    assert cli("import", "b.db", "-", stdin=node.call("export")[0]).returncode == 0


def store_as_a_released_version(cli, tmp_path, number):
    """Those took any finite number."""
    store(tmp_path / "marked.db", {"user": MARK})
    row = json.loads(cli("export", "marked.db").stdout.replace(f":{MARK}}}", f":{number}}}"))
    row |= {"output": f"[{number}]", "output_json": True}
    assert cli("import", "a.db", "-", stdin=json.dumps(row)).returncode == 0


@pytest.mark.parametrize("number", [LONG_ID, 10**30 + 1])
def test_python_keeps_a_stored_long_id(cli, tmp_path, number):
    store_as_a_released_version(cli, tmp_path, number)
    row, value = make_the_round(cli, tmp_path), {"user": number}
    assert [row["input"], row["progress"]] == [value] * 2
    with open_ledger(tmp_path / "b.db") as ledger:
        data, end = ledger.events("a")
    assert [data.value, end.outcome.requests[0]["value"]] == [value] * 2
    assert end.outcome.output == [number]


def test_node_refuses_a_stored_long_id_by_name(cli, tmp_path, node):
    store_as_a_released_version(cli, tmp_path, LONG_ID)
    for step in ("export", "outcome", "events", "inputs"):
        message = node.error_of(step, run_id="a")["message"]
        assert 'run "a"' in message
        assert str(LONG_ID) in message
    row = json.loads(cli("export", "a.db").stdout)
    assert node.error_of("import", rows=[row | {"run_id": "b"}])["code"] == "not_json"
    assert node.call("get", run_id="b") is None


def test_node_reads_a_long_number_that_node_stored(cli, tmp_path, node):
    store_as_a_released_version(cli, tmp_path, 1234567890123456800)
    assert json.loads(node.call("export")[0]) == json.loads(cli("export", "a.db").stdout)
    assert node.call("outcome", run_id="a")["requests"][0]["value"] == {"user": 1234567890123456800}
