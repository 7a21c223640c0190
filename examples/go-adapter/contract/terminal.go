// Package contract implements the areas terminal, merge and resolve of conformance/SPEC.md.
// It knows nothing of the adapter protocol.
package contract

// A Kind is how a run ended.
type Kind string

const (
	OK      Kind = "ok"
	Failed  Kind = "failed"
	Timeout Kind = "timeout"
	Aborted Kind = "aborted"
)

// A Source is what ended a run.
type Source string

const (
	Completion Source = "completion"
	Idle       Source = "idle"
	RunBudget  Source = "run_budget"
	External   Source = "external"
	Provider   Source = "provider"
	Superseded Source = "superseded"
)

var (
	kindStatus   = map[Kind]string{OK: "success", Failed: "failure", Timeout: "timeout", Aborted: "cancelled"}
	kindStrength = map[Kind]int{OK: 1, Failed: 2, Timeout: 3, Aborted: 4}
	sourceOrder  = map[Source]int{External: 1, Superseded: 2, RunBudget: 3, Provider: 4, Idle: 5, Completion: 6}
)

// A Terminal says how and why a run ended.
type Terminal struct {
	Kind   Kind    `json:"kind"`
	Source Source  `json:"source"`
	Detail *string `json:"detail"` // A pointer, because empty text is not absent (TERMINAL-3).
}

// NewTerminal makes a terminal from decoded JSON values, or refuses the first bad one.
func NewTerminal(kind, source, detail any) (Terminal, error) {
	kindText, _ := kind.(string)
	if _, known := kindStrength[Kind(kindText)]; !known {
		return Terminal{}, Refusal{Code: "unknown_kind", Field: "kind"}
	}
	sourceText, _ := source.(string)
	if _, known := sourceOrder[Source(sourceText)]; !known {
		return Terminal{}, Refusal{Code: "unknown_source", Field: "source"}
	}
	terminal := Terminal{Kind: Kind(kindText), Source: Source(sourceText)}
	if detail == nil {
		return terminal, nil
	}
	detailText, isText := detail.(string)
	if !isText {
		return Terminal{}, Refusal{Code: "not_text", Field: "detail"}
	}
	terminal.Detail = &detailText
	return terminal, nil
}

// ReadTerminal reads a decoded JSON value. It goes through a map because encoding/json would
// match a struct's fields in any letter case, and "Kind" is an unknown key (TERMINAL-5).
func ReadTerminal(value any) (Terminal, error) {
	object, isObject := value.(map[string]any)
	if !isObject {
		return Terminal{}, Refusal{Code: "not_an_object", Field: "terminal"}
	}
	return NewTerminal(object["kind"], object["source"], object["detail"])
}

// Sticky reports whether no later terminal can replace t (TERMINAL-6).
func (t Terminal) Sticky() bool {
	return t.Source == RunBudget || t.Source == External || t.Source == Superseded
}

// Status is what t collapses to (TERMINAL-7).
func (t Terminal) Status() string {
	return kindStatus[t.Kind]
}

// Equal is TERMINAL-8. The == operator would compare the details' addresses.
func (t Terminal) Equal(other Terminal) bool {
	if t.Kind != other.Kind || t.Source != other.Source {
		return false
	}
	if t.Detail == nil || other.Detail == nil {
		return t.Detail == other.Detail
	}
	return *t.Detail == *other.Detail
}

func (t Terminal) strongerThan(other Terminal) bool {
	return kindStrength[t.Kind] > kindStrength[other.Kind]
}
