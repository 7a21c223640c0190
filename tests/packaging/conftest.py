import shutil
import subprocess

import pytest

from tools.node import ROOT


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree as a fresh repository: nothing built, and nothing that git ignores."""
    copy = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    settings = ["-c", "user.name=test", "-c", "user.email=test@invalid", "-c", "commit.gpgsign=0"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Copy"]):
        subprocess.run(["git", *settings, *step], cwd=copy, check=True)
    return copy
