"""What was seen from outside, in the order of its arrival. The judge is given nothing else."""

import time
from typing import Any

Note = dict[str, Any]


class Notes(list[Note]):
    def add(self, note: str, **fields: Any) -> Note:
        """All processes of a machine share the clock of `at`."""
        self.append(new := {"note": note, "at": time.monotonic(), **fields})
        return new
