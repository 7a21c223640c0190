import os
import sys
from pathlib import Path

import pytest

from tools.node import ROOT


@pytest.fixture
def readers_folder(tmp_path, typescript, provider, monkeypatch):
    """A reader's project, with both packages installed and every provider on loopback."""
    modules = tmp_path / "node_modules"
    modules.mkdir()
    (modules / "run-terminal").symlink_to(ROOT)
    for package in ("@types", "ajv", "openai"):
        (modules / package).symlink_to(ROOT / "node_modules" / package)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for name, value in provider.environment.items():
        monkeypatch.setenv(name, value)
    return tmp_path
