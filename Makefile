PYTHON ?= $(firstword $(shell command -v python3.11; command -v python3.12) python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: run setup llm test lint lock

# ARGS goes to the last command, as in `make run ARGS="--port 8001"`.
run: setup
	@$(BIN)/python manage.py serve $(ARGS)

setup: .venv/has-app
	@$(BIN)/python manage.py setup

llm: .venv/has-llm

test: .venv/has-test .venv/has-llm
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins what .venv holds. To upgrade a package, install the new version there first.
lock: .venv/has-test .venv/has-llm
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[benchmark]'
	{ echo '# Constraints for pip, written by `make lock`.'; \
	  $(BIN)/python -m pip list --format freeze --exclude nosograph --exclude pip \
	  | sed -E 's/\+cpu$$//; /^(nvidia-|cuda-|triton)/d'; } > .venv/lock
	mv .venv/lock requirements.lock

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 13) else \
	  "Nosograph needs Python 3.11 or 3.12; name it with make PYTHON=/path/to/python3.11")'
	$(PYTHON) -m venv .venv

.venv/has-app: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing packages, which takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

.venv/has-test: .venv/has-app
	$(INSTALL) --editable '.[test,postgres,cluster]'
	@touch $@

.venv/has-llm: .venv/has-app
	@echo "Installing llama-cpp-python. Compiling it takes about ten minutes, once."
	$(INSTALL) --editable '.[llm]'
	@touch $@
