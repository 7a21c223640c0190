"""What a ledger does, as steps that any store can run."""
