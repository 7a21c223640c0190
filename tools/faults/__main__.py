"""Plants each fault of faults.yaml in both SDKs, and prints the case that catches it.

python -m tools.faults          every fault
python -m tools.faults TEXT...  the faults whose name has one of these texts
"""

import sys
import time

from run_terminal.conformance.cases import Case, load_cases

from .catalog import Fault, StaleFaultError, load_faults
from .scratch import SDKS, BuildError, scratch_copy
from .trial import Trial, try_cases


def main(texts: list[str]) -> int:
    began = time.monotonic()
    faults = [fault for fault in load_faults() if any(text in fault.name for text in texts or [""])]
    if not faults:
        sys.exit(f"no fault's name has {' or '.join(map(repr, texts))}")
    cases = load_cases()
    _require_a_fit(faults)
    _require_a_clean_pass(cases)
    width = max(len(fault.name) for fault in faults)
    print(f"{'fault':{width}}  {'SDK':10}  {'rule':13}  caught by")
    caught = 0
    for fault in faults:
        for sdk, trial in _plant(fault, cases).items():
            caught += trial.result == "caught"
            print(f"{fault.name:{width}}  {sdk:10}  {_describe(fault, trial)}", flush=True)
    planted = len(faults) * len(SDKS)
    print(
        f"\n{caught} of {planted} caught: {len(faults)} faults in each SDK, "
        f"{len(cases)} cases, {time.monotonic() - began:.0f} s"
    )
    return 0 if caught == planted else 1


def _require_a_fit(faults: list[Fault]) -> None:
    problems = []
    for fault in faults:
        try:
            fault.faulty_sources()
        except StaleFaultError as error:
            problems.append(str(error))
    if problems:
        sys.exit("\n".join(problems))


def _require_a_clean_pass(cases: list[Case]) -> None:
    with scratch_copy({}) as commands:
        for sdk, command in commands.items():
            trial = try_cases(command, cases)
            if trial.result != "survived":
                sys.exit(f"the {sdk} copy fails with no fault in it:\n{trial.explanation}")


def _plant(fault: Fault, cases: list[Case]) -> dict[str, Trial]:
    likeliest_first = sorted(cases, key=lambda case: fault.rule not in case.rules)
    try:
        with scratch_copy(fault.faulty_sources()) as commands:
            return {sdk: try_cases(command, likeliest_first) for sdk, command in commands.items()}
    except BuildError as error:
        return dict.fromkeys(SDKS, Trial("broken", explanation=str(error)))


def _describe(fault: Fault, trial: Trial) -> str:
    if trial.result == "caught" and trial.case:
        rule = fault.rule if fault.rule in trial.case.rules else trial.case.rules[0]
        return f"{rule:13}  {trial.case.id}"
    if trial.result == "survived":
        return f"{fault.rule:13}  SURVIVED: this rule needs another case"
    return f"{fault.rule:13}  BROKEN: {trial.explanation}"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
