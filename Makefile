PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
PEER := .venv-fastcoref
UDAPI := .venv-udapi
PUBLIC := resolving.result inference formats corpora scoring networks training \
	integrations.server integrations.langchain integrations.llama_index
# pdoc sees a lazily imported name only once it has been used.
LAZY_NAMES := from spanlink import *; from spanlink.training import *
# The sample and CoNLL-2012 have recipes of their own.
RECIPE := $(if $(filter-out sample conll2012,$(DATA)),experiment=tables)
export RUNS ?= runs/paper-$(or $(DATA),sample)

.DEFAULT_GOAL := help
.PHONY: help install train paper ablate dashboard test lint reference bench tables upgrade teachers

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile

install: $(READY) ## Create .venv; the other targets do this on first use

train: $(READY) ## Train and score: make train MODEL=mba [DATA=ontogum] [ARGS='seed=1']
	@$(BIN)/spanlink train $(if $(MODEL),model=$(MODEL)) $(if $(DATA),data=$(DATA)) $(ARGS)

paper: $(READY) ## One of the MBA paper's tables: make paper TABLE=1 [DATA=ontogum] [ARGS='seed=0,1']
ifeq ($(TABLE),3)
	@$(BIN)/python experiments/table3.py $(ARGS)
else
	@status=0; \
	$(BIN)/spanlink train -m --config-dir experiments +sweep=table$(or $(TABLE),1) \
		data=$(or $(DATA),sample) $(RECIPE) "run_dir=$$RUNS" $(ARGS) || status=$$?; \
	set -- "$$RUNS"/mba/none/*/details.json; \
	if [ -e "$$1" ]; then set -- "$$RUNS/mba/none" "$$RUNS"; else set -- "$$RUNS"; fi; \
	[ $$status -lt 128 ] && \
	$(BIN)/spanlink report "$$@" --output "$$RUNS/report" && exit $$status
endif

ablate: ## MBA beside its ablations (Table 4): make ablate [DATA=ontogum]
	@$(MAKE) --no-print-directory paper TABLE=4

upgrade: $(READY) ## Upgrade with weights from git's history: make upgrade FOLDER=runs/mine [FROM=49e6108]
	@old=$$(mktemp -d) && trap 'rm -r "$$old"' EXIT && \
	git archive $(or $(FROM),49e6108) src/spanlink/bundled | tar -x -C "$$old" && \
	$(BIN)/spanlink upgrade "$$FOLDER" --from "$$old"

teachers: ## Put the teachers of the bundled models into runs/teachers, from git's history
	mkdir -p runs/teachers
	git archive 3ece2cb:src/spanlink/bundled large default fast | tar -x -C runs/teachers

dashboard: $(READY) ## Save the wandb workspace: make dashboard ARGS='ENTITY [PROJECT]'
	$(BIN)/python experiments/dashboard.py $(ARGS)

test: $(READY) $(UDAPI)/.installed ## Run the tests; ARGS go to pytest
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

lint: $(READY) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(READY) ## Write the API reference into build/reference
	$(BIN)/python -c '$(LAZY_NAMES); from pdoc.__main__ import cli; cli()' \
		--output-directory build/reference spanlink $(PUBLIC:%=spanlink.%)

bench: $(READY) $(PEER)/.installed ## Time the bundled models and fastcoref
	$(BIN)/python experiments/speed.py $(PEER)/bin/python $(ARGS)

tables: $(READY) ## Rewrite the docs' tables and plot from experiments/results
	$(BIN)/python experiments/tables.py

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	@touch $@

$(PEER)/.installed: experiments/fastcoref-requirements.txt
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet --requirement $<
	@touch $@

$(UDAPI)/.installed:
	$(PYTHON) -m venv $(UDAPI)
	$(UDAPI)/bin/pip install --quiet udapi==0.5.2
	@touch $@
