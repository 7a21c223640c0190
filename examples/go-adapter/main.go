// Command go-adapter connects package contract to `run-terminal conform`.
// This file holds the conversation of conformance/adapter-protocol.md.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"example.com/go-adapter/contract"
)

// An object is a JSON object.
type object = map[string]any

type request struct {
	ID    json.RawMessage `json:"id"`
	Op    string          `json:"op"`
	Input any             `json:"input"`
}

func main() {
	if err := serve(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func serve(in io.Reader, out io.Writer) error {
	requests := json.NewDecoder(in) // Unlike bufio.Scanner, it has no limit on a line's length.
	requests.UseNumber()            // A number too large for float64 must still reach the contract.
	answers := json.NewEncoder(out) // It writes each line at once, so there is nothing to flush.

	if err := answers.Encode(object{"protocol": 1, "name": "go-adapter", "areas": areas}); err != nil {
		return err
	}
	for {
		var next request
		if err := requests.Decode(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		if err := answers.Encode(answer(next)); err != nil {
			return err
		}
	}
}

func answer(r request) object {
	operation, known := operations[r.Op]
	if !known {
		return object{"id": r.ID, "error": object{"code": "unknown_op", "message": r.Op}}
	}
	result, err := operation(r.Input)
	if err != nil {
		return object{"id": r.ID, "error": describeError(err)}
	}
	return object{"id": r.ID, "result": result}
}

func describeError(err error) object {
	var refusal contract.Refusal
	if errors.As(err, &refusal) {
		return object{"code": refusal.Code, "field": refusal.Field, "message": err.Error()}
	}
	return object{"code": "bad_request", "message": err.Error()}
}
