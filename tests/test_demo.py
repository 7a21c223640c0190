import re
import subprocess
import sys

from tools.node import CURRENT, ROOT


def test_the_gateway_demo_answers_every_user(typescript):
    demo = [sys.executable, ROOT / "examples/gateway/demo.py", CURRENT.program]
    output = subprocess.check_output(demo, text=True)
    sheep = ", ".join(map(str, range(1, 31)))
    assert re.findall(r"delivered to (\w+) by \w+: (.*)", output) == [
        ("ada", "Let me check. It is sunny in Lisbon."),
        ("ada", "That needs your approval."),
        ("ada", "Done. The money is on its way."),
        ("bob", "Stopped."),
        ("eve", f"Once upon a time, a shepherd counted her sheep: {sheep}, and fell asleep."),
    ]
    for sign in (
        "from Python: That needs your approval. [refund]",
        "user /stop",
        "delivered to eve by Python",
        "└─ ",
    ):
        assert sign in output
