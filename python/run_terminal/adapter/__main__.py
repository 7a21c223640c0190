from . import contract, ledger, supervisor
from .serve import serve

serve(
    {
        "name": "run-terminal (Python)",
        "areas": [*contract.AREAS, "ledger", "supervisor"],
        "stores": ledger.available_stores(),
    },
    contract.OPERATIONS | {"ledger": ledger.run_steps, "supervisor": supervisor.run_timeline},
)
