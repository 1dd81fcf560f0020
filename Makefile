PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test install lint

demo: .venv/installed
	@$(BIN)/deskmate demo

# The tests share the cores, and OpenMP threads that wait for each other would waste them.
# Many start the real command, which without cached bytecode compiles every library each time.
test: .venv/installed-dev
	$(BIN)/python -m tests.support.sandbox
	OMP_NUM_THREADS=1 OMP_THREAD_LIMIT=1 PYTHONDONTWRITEBYTECODE= \
		$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

install: .venv/installed

# mypy reads the training code too, so this needs the train extra.
lint: .venv/installed-train
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Deskmate needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	@echo "Installing Deskmate into .venv (about 600 MB)"
	@$(PYTHON) -m venv .venv
	@$(INSTALL) --no-compile -r requirements.txt -e .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	@$(INSTALL) --no-compile -r requirements-dev.txt
	@touch $@

.venv/installed-train: .venv/installed-dev
	@$(INSTALL) --no-compile -c requirements-dev.txt -e '.[train]'
	@touch $@
