"""The judge of `make mutation`, on a few mutants that need neither mutmut nor Stryker."""

import fnmatch
import os
import sys

import pytest

from run_terminal.conformance.model import TIMELINE_OPS
from tests.support.cases import CASES
from tools.mutation import report
from tools.mutation.judge import Judge
from tools.mutation.modules import AREAS, AREAS_THAT_JUDGE_NOTHING, PATTERNS, modules_of
from tools.mutation.mutant import Mutant
from tools.node import ROOT

SERVE = "import sys; from tools.mutation.serve import serve; serve(*sys.argv[1:])"
ORIGINAL = 'call.refusal(_text(event, "delta"))'


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the judge reads /proc")
@pytest.mark.parametrize(
    ("line", "fate"),
    [
        (ORIGINAL, "survived"),
        ('call.finish("length")', "killed"),
        ('__import__("os")._exit(1)', "killed"),
        ("while True: pass", "timed out"),
        ('__import__("threading").Event().wait()', "timed out"),
        ("(", "did not load"),
    ],
)
def test_fates(line, fate):
    (module,) = modules_of("python", ["reply/chunks"])
    source = module.file.read_text()
    assert ORIGINAL in source

    def become():
        os.chdir(ROOT)
        arguments = ["-c", SERVE, module.name, source.replace(ORIGINAL, line)]
        os.execv(sys.executable, [sys.executable, *arguments])

    assert Judge(list(filter(module.is_judged_by, CASES))).verdict(become)[0] == fate


@pytest.mark.parametrize(("survivors", "misses"), [(5, 0), (6, 1)])
def test_a_score_below_the_floor_fails(survivors, misses):
    fates = ["killed"] * 94 + ["timed out"] + ["did not load"] * 50 + ["survived"] * survivors
    mutants = [Mutant("reply/reader", "a", "b", fate) for fate in fates]
    assert len(list(report.below_the_floor(mutants, ["reply"]))) == misses


@pytest.mark.parametrize("sdk", ["python", "typescript"])
def test_the_modules_to_mutate_exist(sdk):
    names = [module.name for module in modules_of(sdk, [])]
    assert [pattern for pattern in PATTERNS if not fnmatch.filter(names, pattern)] == []


def test_no_area_is_forgotten():
    judging = {area for areas in AREAS.values() for area in areas}
    assert judging == {case.area for case in CASES} - {*AREAS_THAT_JUDGE_NOTHING}


def test_every_timeline_judges_the_state_machine():
    (machine,) = modules_of("python", ["supervisor/core/machine"])
    timelines = [case for case in CASES if case.op in TIMELINE_OPS]
    assert {case.area for case in timelines if not machine.is_judged_by(case)} == set()
