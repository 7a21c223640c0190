package main

import (
	"errors"

	"example.com/go-adapter/contract"
)

var areas = []string{"terminal", "merge", "resolve"}

// Operations only unpack inputs and pack results, so that the suite tests the contract itself.
var operations = map[string]func(input any) (any, error){
	"terminal.read":     readTerminal,
	"terminal.create":   createTerminal,
	"terminal.describe": describeTerminal,
	"terminal.equals":   compareTerminals,
	"merge":             merge,
	"resolve":           resolve,
	"observation.read":  readObservation,
}

func readTerminal(input any) (any, error) {
	return contract.ReadTerminal(input)
}

func createTerminal(input any) (any, error) {
	return contract.NewTerminal(field(input, "kind"), field(input, "source"), field(input, "detail"))
}

func describeTerminal(input any) (any, error) {
	terminal, err := contract.ReadTerminal(field(input, "terminal"))
	if err != nil {
		return nil, err
	}
	return object{"status": terminal.Status(), "sticky": terminal.Sticky()}, nil
}

func compareTerminals(input any) (any, error) {
	pair, err := readList(field(input, "terminals"), contract.ReadTerminal)
	if err != nil {
		return nil, err
	}
	if len(pair) != 2 {
		return nil, errors.New("expected two terminals")
	}
	return pair[0].Equal(pair[1]), nil
}

func merge(input any) (any, error) {
	terminals, err := readList(field(input, "observations"), contract.ReadTerminal)
	if err != nil {
		return nil, err
	}
	return withStatus(contract.Fold(terminals)), nil
}

func resolve(input any) (any, error) {
	observations, err := readList(field(input, "observations"), contract.ReadObservation)
	if err != nil {
		return nil, err
	}
	return withStatus(contract.Resolve(observations)), nil
}

func readObservation(input any) (any, error) {
	return contract.ReadObservation(input)
}

func withStatus(terminal *contract.Terminal) object {
	if terminal == nil {
		return object{"terminal": nil, "status": nil}
	}
	return object{"terminal": terminal, "status": terminal.Status()}
}

func field(input any, key string) any {
	fields, _ := input.(object)
	return fields[key]
}

func readList[T any](value any, readItem func(any) (T, error)) ([]T, error) {
	list, isList := value.([]any)
	if !isList {
		return nil, errors.New("expected a list")
	}
	items := make([]T, len(list))
	for i, element := range list {
		item, err := readItem(element)
		if err != nil {
			return nil, err
		}
		items[i] = item
	}
	return items, nil
}
