PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEMO_MODEL := hf:HuggingFaceTB/SmolVLM-256M-Instruct

.PHONY: install demo test lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("safekit needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[hf,lab,bddl,thor,dev]"
	touch $@

demo: $(INSTALLED)
	$(BIN)/safekit run --model $(DEMO_MODEL) --suite starter --tasks glass-on-book --out runs/demo
	$(BIN)/safekit report runs/demo --out reports/demo
	@echo
	@echo "Open the HTML file above in a browser, or step through the run in JupyterLab:"
	@echo "  $(BIN)/jupyter lab notebooks/diagnose.ipynb"

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
