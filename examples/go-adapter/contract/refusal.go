package contract

// A Refusal is the error for a value that the specification does not allow.
type Refusal struct {
	Code  string
	Field string
}

func (r Refusal) Error() string {
	return r.Field + ": " + r.Code
}
