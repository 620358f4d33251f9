PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.DEFAULT_GOAL := help
.PHONY: help install train test lint bench tables

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-8s %s\n", $$1, $$2 }' Makefile

install: $(READY) ## Create .venv; the other targets do this on first use

train: $(READY) ## Train and score: make train MODEL=mba [DATA=ontogum] [ARGS='seed=1']
	@$(BIN)/spanlink train $(if $(MODEL),model=$(MODEL)) $(if $(DATA),data=$(DATA)) $(ARGS)

test: $(READY) ## Run the tests; ARGS go to pytest
	$(BIN)/pytest $(ARGS)

lint: $(READY) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY) ## Time MBA's head against its encoder, on OntoGUM dev
	$(BIN)/python experiments/head_cost.py $(ARGS)

tables: $(READY) ## Rewrite the docs' tables from experiments/results
	$(BIN)/python experiments/tables.py

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	@touch $@
