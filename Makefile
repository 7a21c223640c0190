PYTHON ?= python3
BIN := .venv/bin
PEER_BIN := build/peer-venv/bin
PEER := conformance/peers/praisonaiagents
NODE := $(BIN)/python -m tools.node
NODE_PROGRAM := "$$($(NODE) --print process.execPath)"
BIOME := $(NODE) node_modules/@biomejs/biome/bin/biome

export PRAISONAI_TELEMETRY_DISABLED := true
export DO_NOT_TRACK := 1

.PHONY: conformance test lint format demo bench peers faults mutation sqlite-driver setup

conformance: setup
	$(BIN)/pytest conformance

test: setup
	$(BIN)/pytest $(PYTEST_FLAGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIOME) ci --colors=off --error-on-warnings
	$(NODE) node_modules/typescript/bin/tsc --project typescript --noEmit

format: setup
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	$(BIOME) check --write

demo: setup
	@$(BIN)/python examples/gateway/gateway.py $(NODE_PROGRAM)

bench: setup build/peer-venv/.installed
	NODE=$(NODE_PROGRAM) $(PEER_BIN)/python -m benchmarks $(SUITES)

peers: build/peer-venv/.installed
	$(PEER_BIN)/run-terminal conform --timeout 60 --known-failures $(PEER)/known-failures.yaml \
		-- $(PEER_BIN)/python $(PEER)/adapter.py

faults: setup
	$(BIN)/python -m tools.faults

mutation: setup
	$(BIN)/python -m tools.mutation

sqlite-driver: setup
	$(NODE) sqlite-driver

setup: .venv/.installed
	@$(NODE) build

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# Apart from .venv, so that nothing else can come to depend on praisonaiagents.
build/peer-venv/.installed: pyproject.toml
	$(PYTHON) -m venv build/peer-venv
	$(PEER_BIN)/pip install --quiet praisonaiagents==1.7.17 --editable ".[postgres]"
	touch $@
