PYTHON ?= python3
BIN := .venv/bin
PEER_BIN := build/peer-venv/bin
PEER := conformance/peers/praisonaiagents
FRAMEWORKS_BIN := build/frameworks-venv/bin
NODE := $(BIN)/python -m tools.node
NODE_PROGRAM := "$$($(NODE) --print process.execPath)"
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal
BIOME := $(NODE) node_modules/@biomejs/biome/bin/biome

export PRAISONAI_TELEMETRY_DISABLED := true
export DO_NOT_TRACK := 1
export OPENAI_AGENTS_DISABLE_TRACING := 1
export LANGSMITH_TRACING := false
export MASTRA_TELEMETRY_DISABLED := 1
export AWS_EC2_METADATA_DISABLED := true

.PHONY: conformance test test-slow test-all frameworks floors lint format demo bench peers faults \
	mutation soak sqlite-driver setup

conformance: setup
	$(PYTEST) conformance $(PYTEST_FLAGS)

test: setup
	$(PYTEST) $(PYTEST_FLAGS)

test-slow: setup
	$(PYTEST) -m slow $(PYTEST_FLAGS)

test-all: setup
	$(PYTEST) -m '' $(PYTEST_FLAGS)

frameworks: setup build/frameworks-venv/.installed
	$(BIN)/mypy --python-executable $(FRAMEWORKS_BIN)/python --cache-dir build/frameworks-mypy \
		python/run_terminal/frameworks/*.py python/run_terminal/frameworks/*/*.py \
		python/run_terminal/opentelemetry/*.py \
		tests/frameworks/result_types.py
	NODE=$(NODE_PROGRAM) $(FRAMEWORKS_BIN)/pytest --confcutdir tests/frameworks tests/frameworks \
		--numprocesses auto --maxprocesses 4 $(PYTEST_FLAGS)

floors: setup build/frameworks-venv/.installed
	$(BIN)/python -m tools.floors

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python -m tools.layers
	$(BIOME) ci --colors=off --error-on-warnings
	$(NODE) node_modules/typescript/bin/tsc --project typescript --noEmit

format: setup
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	$(BIOME) check --write

.PHONY: generate
generate: setup
	$(BIN)/python -m tools.generate

demo: setup
	@$(BIN)/python examples/gateway/demo.py $(NODE_PROGRAM)

.PHONY: chat
chat: setup
	@$(BIN)/python examples/gateway/chat.py $(NODE_PROGRAM)

bench: setup build/peer-venv/.installed build/frameworks-venv/.installed
	NODE=$(NODE_PROGRAM) $(PEER_BIN)/python -m benchmarks $(SUITES)

peers: build/peer-venv/.installed
	$(PEER_BIN)/run-terminal conform --timeout 60 --known-failures $(PEER)/known-failures.yaml \
		-- $(PEER_BIN)/python $(PEER)/adapter.py

soak: setup
	$(BIN)/python -m tools.soak $(SOAK_FLAGS)
	$(BIN)/python -m tools.chats $(CHATS_FLAGS)
	$(BIN)/python -m tools.chats --harms deploy --seconds 60

faults: setup
	$(BIN)/python -m tools.faults

mutation: setup
	$(BIN)/python -m tools.mutation

sqlite-driver: setup
	$(NODE) sqlite-driver

# The tests start Python hundreds of times, which is slow where it may not write bytecode itself.
setup: .venv/.installed
	@$(BIN)/python -m compileall -q python
	@$(NODE) build

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# Apart from .venv, so that nothing else can come to depend on praisonaiagents or dbos.
build/peer-venv/.installed: pyproject.toml
	$(PYTHON) -m venv build/peer-venv
	$(PEER_BIN)/pip install --quiet praisonaiagents==1.7.17 dbos==3.9.0 --editable ".[postgres,openai,ui]"
	touch $@

# Apart from .venv, so that `make test` stays light and the package cannot come to need them.
build/frameworks-venv/.installed: tests/frameworks/requirements.txt tests/frameworks/package-lock.json \
		| setup
	$(PYTHON) -m venv build/frameworks-venv
	$(FRAMEWORKS_BIN)/pip install --quiet --requirement $< --editable .
	$(NODE) npm ci --ignore-scripts --prefix tests/frameworks
	ln -s ../../.. tests/frameworks/node_modules/run-terminal
	touch $@
