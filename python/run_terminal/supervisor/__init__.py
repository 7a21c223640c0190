"""Runs work under a budget, a watchdog and stops, and gives it one true outcome."""

import sys

from .core import machine, state, triggers

# Version 0.1 documented these three modules under other paths.
for _name, _module in {"events": triggers, "machine": machine, "state": state}.items():
    sys.modules[f"{__name__}.{_name}"] = _module
