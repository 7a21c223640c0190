"""All that a supervisor does with a ledger. It sees a run only as an `OwnedRun`."""
