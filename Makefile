PYTHON ?= python3
VENV ?= .venv
OUT ?= out
BIN := $(VENV)/bin

.PHONY: demo test lint data table1 body-states figures benchmark clean

demo: $(VENV)/.core
	$(BIN)/roweisposes demo -o $(OUT)/demo

test: $(VENV)/.dev
	$(BIN)/pytest -n auto -rs

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

data: $(VENV)/.core
	$(BIN)/roweisposes fetch

table1 body-states: $(VENV)/.core
	$(BIN)/roweisposes reproduce $@ -o $(OUT)/$@

figures: $(VENV)/.core
	$(BIN)/python scripts/figures.py $(OUT)/figures

benchmark: $(VENV)/.bench
	$(BIN)/python scripts/benchmarks $(PARTS)

clean:
	rm -rf $(VENV) build dist

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/.core
