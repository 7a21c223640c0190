import re
import subprocess
import sys

from tools.node import CURRENT, ROOT


def test_the_gateway_demo_tells_every_user(typescript):
    demo = [sys.executable, ROOT / "examples/gateway/demo.py", CURRENT.program]
    output = subprocess.check_output(demo, text=True)
    assert re.findall(r"delivered to (\w+) by \w+: (.*)", output) == [
        ("ada", "Let me check. It is sunny in Lisbon."),
        ("ada", "That needs your approval."),
        ("ada", "Done. The money is on its way."),
        ("bob", "Stopped."),
        ("eve", "Sorry, that went wrong. Please ask again."),
    ]
    for sign in (
        "from Python: That needs your approval. [refund]",
        "user /stop",
        "owner lost",
        "└─ ",
    ):
        assert sign in output
