PYTHON ?= python3
VENV ?= .venv
TORCH ?= torch==2.13.0
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

FLOORS_VENV ?= .venv-floors

.PHONY: demo test lint docs floors install

demo: $(INSTALLED)
	$(BIN)/template-lens classify --model HuggingFaceTB/SmolLM2-135M-Instruct --solution 85 \
		"Hana has 48 marbles and wins 37 more. How many marbles does Hana have now? Show the sum in one sentence."

test: $(INSTALLED)
	$(BIN)/pytest $(PYTEST_ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python docs/write_reference.py

# The tests, with each dependency at the lowest version that pyproject.toml allows. A FLOORS_VENV
# that already holds a torch keeps it, so that a CPU build can be put there first.
floors:
	test -x $(FLOORS_VENV)/bin/python || $(PYTHON) -m venv $(FLOORS_VENV)
	$(FLOORS_VENV)/bin/python .ci/floors.py > $(FLOORS_VENV)/floors.txt
	$(FLOORS_VENV)/bin/python -m pip install --requirement $(FLOORS_VENV)/floors.txt
	$(FLOORS_VENV)/bin/python -m pip install --no-deps --editable .
	$(FLOORS_VENV)/bin/python -m pytest $(PYTEST_ARGS)

install: $(INSTALLED)

# torch goes first, so that the tested release is chosen and no other package picks one.
$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Python 3.11 or newer is needed. Name one: make demo PYTHON=python3.12'; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install "$(TORCH)"
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@
