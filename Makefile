PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
CORE := pyproject.toml setup.py $(wildcard csrc/*/*.[ch])

.PHONY: study test lint bench clean

study: $(VENV)/.core
	$(BIN)/swarmai study

test: $(VENV)/.dev $(VENV)/.core
	$(BIN)/python -m pytest -n auto

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	git ls-files '*.c' '*.h' | xargs clang-format --dry-run --Werror
	git ls-files '*.c' | xargs -P 2 -I FILE clang-tidy --quiet FILE -- -std=c11 -Icsrc $(INCLUDES)

# pyfuzzylite pins NumPy 1 but runs on NumPy 2.
bench: $(VENV)/.core
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/pip install --quiet --no-deps pyfuzzylite
	$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf $(VENV) build dist *.egg-info swarmai/*.so

INCLUDES = $(shell $(BIN)/python -c \
	"import numpy, sysconfig; print('-isystem', numpy.get_include(), '-isystem', sysconfig.get_path('include'))")

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: $(CORE) | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ $(VENV)/.core
