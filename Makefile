PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-bank test-installs platforms lint

demo: .venv/.installed
	$(BIN)/autograder demo

test: .venv/.installed-dev
	$(BIN)/python -m pytest -q -rs -n auto -m "not bank and not installs"

test-bank: .venv/.installed-dev
	$(BIN)/python -m pytest -q -rs -n auto -m bank

test-installs: .venv/.installed-dev
	$(BIN)/python -m pytest -q -rs -n auto -m installs

# All four parts, or for example: make platforms PARTS="wine lowest"
platforms: .venv/.installed-dev
	$(BIN)/python -m platforms $(PARTS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
