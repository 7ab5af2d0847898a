PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --constraint constraints.txt
EXTRAS := torch,tensorflow,postgres,s3,dev

.PHONY: serve test install lint generate constraints

serve: .venv/installed
	exec $(BIN)/kinesia serve

test: install
	$(BIN)/python tools/test_networks.py
	$(BIN)/python -m pytest

install: .venv/installed-with-extras

lint: install node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

generate: install
	$(BIN)/python tools/generate.py

constraints: install
	$(BIN)/python -m pip list --format=freeze --exclude kinesia --exclude pip > constraints.txt

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) --editable .
	touch $@

.venv/installed-with-extras: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) --editable '.[$(EXTRAS)]'
	touch $@ .venv/installed
