"""Connects this SDK to the conformance runner: `python -m run_terminal.adapter`."""
