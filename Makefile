PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint install bench clean

demo: install
	$(BIN)/hotstove demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks.speed

install: $(VENV)/installed

# uv goes into the environment itself: it installs Hindsight's 1.2 GB ten times faster than pip.
$(VENV)/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Hotstove needs Python 3.11 or newer: make PYTHON=python3.12")'
	@echo 'Installing into $(VENV). The first time takes a few minutes.'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt -e '.[embedded,dev]'
	touch $@

clean:
	rm -rf $(VENV)
