"""Plants faults in copies of the ledger and the supervisor, to show that the cases catch them."""
