PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/python -m pytest -n auto --dist worksteal
CORE := pyproject.toml setup.py $(wildcard csrc/*/*.[ch] csrc/*/*/*.[ch])
C_FILES := $(filter %.c %.h,$(CORE)) $(wildcard tests/*/*.[ch])

.PHONY: study test test-slow test-all test-builds test-training release-check asan tsan lint docs golden api bench clean

study: $(VENV)/.core
	$(BIN)/swarmai study

test: $(VENV)/.dev
	$(PYTEST) -m "not slow and not builds"

test-slow: $(VENV)/.dev
	$(PYTEST) -m "slow and not builds"

test-all: test test-slow

test-builds: $(VENV)/.dev
	$(PYTEST) -m "builds and not matrix" -rsP tests/release

# What `.ci/run` leaves out: the other compilers, Pythons and installs, and the slow tests under ASan.
release-check: $(VENV)/.dev
	SWARMAI_REQUIRE_ALL=1 $(PYTEST) -m matrix -rsP tests/release
	PYTHON=$(abspath $(BIN))/python SELECT=slow .ci/sanitize address -n auto --dist worksteal

# torch is large, so it is installed only here, and first: a bare `torch` may bring gigabytes for a GPU.
test-training: $(VENV)/.dev
	$(INSTALL) torch==2.13.0
	$(INSTALL) stable-baselines3 sb3-contrib
	$(BIN)/python -m pytest tests/training

asan: $(VENV)/.dev
	PYTHON=$(abspath $(BIN))/python SELECT='not slow' .ci/sanitize address -n auto --dist worksteal

tsan: $(VENV)/.dev
	PYTHON=$(abspath $(BIN))/python .ci/sanitize thread

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	@echo clang-tidy; printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P $$(getconf _NPROCESSORS_ONLN) -I FILE clang-tidy --quiet FILE -- -std=c11 -Icsrc $(INCLUDES)

# From nothing each time, since Sphinx repeats no warning for a page that it has already read.
docs: $(VENV)/.docs
	rm -rf build/site build/doctrees
	$(BIN)/python -m sphinx --quiet --fail-on-warning --conf-dir docs/site --doctree-dir build/doctrees . build/site
	$(BIN)/python -m pytest tests/site
	@echo Open build/site/index.html

golden: $(VENV)/.dev
	$(BIN)/python -m tests.release.golden

api: $(VENV)/.dev
	$(BIN)/python -m tests.release.api

# pyfuzzylite pins NumPy 1 but runs on NumPy 2.
bench: $(VENV)/.core
	$(INSTALL) -r benchmarks/requirements.txt
	$(INSTALL) --no-deps pyfuzzylite
	@$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf $(VENV) build dist *.egg-info swarmai/*.so

INCLUDES = $(shell $(BIN)/python -c \
	"import numpy, sysconfig; print('-isystem', numpy.get_include(), '-isystem', sysconfig.get_path('include'))")

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("swarmai needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: $(CORE) | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev: $(CORE) | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch $@ $(VENV)/.core

# Installing `.[docs]` would compile the core again.
$(VENV)/.docs: $(VENV)/.dev
	$(INSTALL) $$($(BIN)/python -c "import tomllib; \
		print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['docs'])")
	touch $@
