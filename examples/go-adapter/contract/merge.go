package contract

// Merge gives the winner of the current terminal, which may be nil, and an observed one.
func Merge(current *Terminal, observed Terminal) Terminal {
	switch {
	case current == nil: // MERGE-1
		return observed
	case current.Sticky(): // MERGE-2
		return *current
	case observed.strongerThan(*current): // MERGE-3
		return observed
	case observed.Sticky() && observed.Kind == current.Kind: // MERGE-4
		return observed
	default: // MERGE-5
		return *current
	}
}

// Fold merges terminals from the first to the last. It gives nil for none.
func Fold(terminals []Terminal) *Terminal {
	var current *Terminal
	for _, observed := range terminals {
		winner := Merge(current, observed)
		current = &winner
	}
	return current
}
