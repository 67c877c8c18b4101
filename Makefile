# Each target makes .venv from uv.lock first. Without uv on the PATH, one is put into .uv with pip.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
SYNC = UV_PROJECT_ENVIRONMENT=.venv $(UV) sync --quiet --frozen --inexact
BIN = .venv/bin

.PHONY: run test test-all lint env env-all

run: $(BIN)/pip
	$(SYNC) --no-dev
	$(BIN)/evo run $(ARGS)

test: env
	@$(BIN)/python -m compileall -q evo
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

# The tests that need more: cargo, node and npm, a C++ compiler for llama.cpp, Ray, PostgreSQL, Chromium, and downloads.
test-all: env-all
	$(BIN)/pytest -m external -n auto --dist loadfile $(ARGS)

lint: env-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes prettier@3.10.3 --print-width 110 --log-level warn --check evo/serve/web/page
	$(UV) lock --check --quiet

env: $(BIN)/pip
	$(SYNC)

env-all: $(BIN)/pip
	$(SYNC) --all-extras

# With a pip of its own, or `pip install` in it would reach another Python.
$(BIN)/pip: | $(UV)
	@echo "Setting up .venv. The first time, that takes about a minute."
	$(UV) venv --quiet --seed --allow-existing .venv

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv
