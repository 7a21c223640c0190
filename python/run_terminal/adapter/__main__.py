from . import contract, ledger, timeline, urls, wall_clock
from .serve import serve

serve(
    {
        "name": "run-terminal (Python)",
        "areas": [*contract.AREAS, *ledger.AREAS, *timeline.AREAS, *wall_clock.AREAS, *urls.AREAS],
        "stores": ledger.available_stores(),
    },
    contract.OPERATIONS
    | timeline.OPERATIONS
    | {
        "ledger": ledger.run_steps,
        "wall_clock": wall_clock.run_through_a_jump,
        "url.read": urls.read_url,
    },
)
