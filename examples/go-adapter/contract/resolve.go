package contract

import "sort"

// An Observation is a terminal with an optional time.
type Observation struct {
	Terminal
	At *Instant `json:"at"` // A pointer, because zero is a legal time.
}

// ReadObservation reads a decoded JSON value (RESOLVE-8).
func ReadObservation(value any) (Observation, error) {
	object, isObject := value.(map[string]any)
	if !isObject {
		return Observation{}, Refusal{Code: "not_an_object", Field: "observation"}
	}
	terminal, err := ReadTerminal(object)
	if err != nil {
		return Observation{}, err
	}
	if object["at"] == nil {
		return Observation{Terminal: terminal}, nil
	}
	at, err := ReadInstant(object["at"])
	if err != nil {
		return Observation{}, err
	}
	return Observation{Terminal: terminal, At: &at}, nil
}

// Resolve gives the same terminal for every order of the observations, and nil for none.
func Resolve(observations []Observation) *Terminal {
	sorted := append([]Observation(nil), observations...)
	sort.Slice(sorted, func(i, j int) bool { return comesBefore(sorted[i], sorted[j]) })
	terminals := make([]Terminal, len(sorted))
	for i, observation := range sorted {
		terminals[i] = observation.Terminal
	}
	return Fold(terminals)
}

func comesBefore(a, b Observation) bool {
	switch {
	case (a.At == nil) != (b.At == nil): // RESOLVE-2
		return a.At != nil
	case a.At != nil && *a.At != *b.At:
		return *a.At < *b.At
	case a.Sticky() != b.Sticky(): // RESOLVE-3
		return a.Sticky()
	case a.Kind != b.Kind: // RESOLVE-4
		return a.strongerThan(b.Terminal)
	case a.Source != b.Source: // RESOLVE-5
		return sourceOrder[a.Source] < sourceOrder[b.Source]
	case a.Detail == nil || b.Detail == nil: // RESOLVE-6
		return a.Detail != nil
	default: // Go compares UTF-8 bytes, which sort as their code points do.
		return *a.Detail < *b.Detail
	}
}
