from . import contract, ledger, timeline
from .serve import serve

serve(
    {
        "name": "run-terminal (Python)",
        "areas": [*contract.AREAS, *ledger.AREAS, *timeline.AREAS],
        "stores": ledger.available_stores(),
    },
    contract.OPERATIONS | {"ledger": ledger.run_steps} | timeline.OPERATIONS,
)
