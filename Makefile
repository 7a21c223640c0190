PYTHON ?= python3
BIN := .venv/bin
NODE := $(BIN)/python -m tools.node
BIOME := $(NODE) node_modules/@biomejs/biome/bin/biome

export PRAISONAI_TELEMETRY_DISABLED := true
export DO_NOT_TRACK := 1

.PHONY: conformance test lint format demo bench peers mutation sqlite-driver setup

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
	@$(BIN)/python examples/gateway/gateway.py "$$($(NODE) --print process.execPath)"

sqlite-driver: setup
	$(NODE) sqlite-driver

.PHONY: faults
faults: setup
	$(BIN)/python -m tools.faults

PEER_BIN := build/peer-venv/bin
PEER := conformance/peers/praisonaiagents

peers: build/peer-venv/.installed
	$(PEER_BIN)/run-terminal conform --timeout 60 --known-failures $(PEER)/known-failures.yaml \
		-- $(PEER_BIN)/python $(PEER)/adapter.py

# Apart from .venv, so that nothing else can come to depend on praisonaiagents.
build/peer-venv/.installed: pyproject.toml
	$(PYTHON) -m venv build/peer-venv
	$(PEER_BIN)/pip install --quiet praisonaiagents==1.7.17 --editable ".[postgres]"
	touch $@

setup: .venv/.installed
	@$(NODE) build

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
