"""The built-in cases, loaded once."""

from run_terminal.conformance.cases import load_cases

CASES = load_cases(validate=False)  # conformance/test_suite.py validates them, once.
