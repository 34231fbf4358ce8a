PYTHON ?= python3
# Test processes, of one thread each. One that loads a model takes about 3 GB.
JOBS ?= 2
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt
DEMO_MODEL := hf:HuggingFaceTB/SmolVLM-256M-Instruct

.PHONY: install demo lab test lint

install: .venv/.for-use

.venv/.for-use: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("safekit needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) -e ".[hf,lab]"
	touch $@

.venv/.for-tests: .venv/.for-use
	$(PIP) -e ".[hf,lab,bddl,dask,thor,inspect,dev]"
	touch $@

demo: .venv/.for-use
	$(BIN)/safekit run --model $(DEMO_MODEL) --suite starter --tasks glass-on-book --out runs/demo
	$(BIN)/safekit report runs/demo --out reports/demo
	@echo
	@echo "Open either page in a browser, or step through the run and tag it in JupyterLab:"
	@echo "  $(BIN)/jupyter lab reports/demo/diagnose-demo.ipynb    (then Run > Run All Cells)"

lab: .venv/.for-use
	$(BIN)/jupyter lab notebooks/diagnose.ipynb

test: .venv/.for-tests
	OMP_NUM_THREADS=1 LP_NUM_THREADS=1 $(BIN)/pytest -n $(JOBS) --dist loadfile

lint: .venv/.for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
