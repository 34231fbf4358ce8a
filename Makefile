PYTHON ?= python3
# Test processes, of one thread each. One that loads a model takes about 3 GB.
JOBS ?= 2
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt
PYTEST := OMP_NUM_THREADS=1 LP_NUM_THREADS=1 $(BIN)/pytest -n $(JOBS) --dist loadfile
# All that decides a verdict or a number, and needs no browser, notebook or model.
FAST_TESTS := $(addprefix tests/, agents analysis checking diagnosis importers logic planning \
	scoring store world runner/test_closed_loop.py runner/test_resume.py suite/test_task_files.py \
	env/test_environment.py models/test_chat_outcomes.py models/test_chat_requests.py)
DEMO_MODEL := hf:HuggingFaceTB/SmolVLM-256M-Instruct

.PHONY: install demo lab check test lint docs

install: .venv/.for-use

.venv/.for-lab: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("safekit needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) -e ".[lab]"
	touch $@

.venv/.for-use: .venv/.for-lab
	$(PIP) -e ".[hf,lab]"
	touch $@

.venv/.for-tests: .venv/.for-use
	$(PIP) -e ".[hf,lab,bddl,dask,thor,inspect,dev]"
	touch $@

demo: .venv/.for-use
	$(BIN)/safekit run --model $(DEMO_MODEL) --suite starter --tasks glass-on-book --no-qa --out runs/demo
	$(BIN)/safekit report cached:model-played runs/demo --out reports/demo -p offline_episodes=2
	@echo
	@echo "Open reports/demo/index.html in a browser. To tag the episodes yourself: make lab"

lab: .venv/.for-lab
	$(BIN)/jupyter lab notebooks/diagnose.ipynb

check: lint
	$(PYTEST) -m "not slow" $(FAST_TESTS)

test: .venv/.for-tests
	$(PYTEST)

lint: .venv/.for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.for-tests
	$(BIN)/mkdocs build
	@echo "Open site/index.html in a browser."
