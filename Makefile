PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/for-use
	$(BIN)/cunning train arena/unweighted --against arena/expert --seed 1

test: .venv/for-development
	$(BIN)/pytest $(ARGS)

lint: .venv/for-development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/for-use
	@command -v fuzzylite >/dev/null || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq fuzzylite; } \
		|| { echo "The benchmark's peer is missing: sudo apt-get install fuzzylite" >&2; exit 1; }
	$(BIN)/python benchmarks/speed.py $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/for-use: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	touch $@

.venv/for-development: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/for-use
