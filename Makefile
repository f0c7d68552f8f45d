PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

install_as_root = command -v $(1) >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $(1); } \
	|| { echo "A program is missing: sudo apt-get install $(1)" >&2; exit 1; }

.PHONY: demo test lint bench

demo: .venv/for-use
	$(BIN)/cunning train arena/unweighted --against arena/expert --seed 1

# Without root, the tests that need a missing program skip themselves, or under CI fail.
test: .venv/for-development
	-@$(call install_as_root,godot3-server)
	-@$(call install_as_root,perl)
	@# Side by side now, or each of the test processes would compile every kernel for itself.
	@$(BIN)/cunning match arena/dummy arena/dummy --fights 1 >/dev/null 2>&1 & \
		$(BIN)/python -c "import cunning; cunning.load('examples/wolf.brain', reload=True)"; \
		$(BIN)/cunning match hunt/manual --fights 1 >/dev/null 2>&1; wait
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/for-development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/for-use .venv/pyfuzzylite/installed
	@$(call install_as_root,fuzzylite)
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/outputs.py
	$(BIN)/python benchmarks/decide.py .venv/pyfuzzylite/bin/python

# It pins an older NumPy than ours.
.venv/pyfuzzylite/installed: | $(BIN)/pip
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check pyfuzzylite==8.0.6
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/for-use: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	touch $@

.venv/for-development: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/for-use
