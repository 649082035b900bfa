# Every target sets up what it needs, in .venv.
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
# The release that the tests and the published figures were run on.
TORCH ?= torch==2.13.0

.PHONY: run test lint bench recordings pictures browser

run: .venv/.app  ## Start the app. Flags go in ARGS, as in: make run ARGS="--server.port 8600"
	$(BIN)/graphinsight $(ARGS)

test: .venv/.dev browser  ## Run the tests. Flags go in ARGS, as in: make test ARGS="-m 'not model'"
	$(BIN)/pytest $(ARGS)

lint: .venv/.dev  ## Check style, types and the direction of imports.
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev browser  ## Time each job beside its peer. Choose some with ARGS="pages pipeline"
	$(BIN)/python -m benchmarks $(ARGS)

recordings: .venv/.app  ## Make assets/recordings with the real models. It takes hours, and resumes.
	$(BIN)/python -m benchmarks.record $(ARGS)

pictures: .venv/.dev browser  ## Take the pictures in docs/ afresh.
	$(BIN)/python -m benchmarks.pictures

browser: .venv/.dev
	@$(BIN)/python -m tests.browser.chromium || $(BIN)/playwright install chromium || \
		echo "No browser could be found or fetched, so the browser tests are skipped. Install Chromium to run them."

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "GraphInsight needs Python 3.11 or newer, and none was found."; exit 1; }
	$(PYTHON) -m venv .venv

# PyPI's torch for Linux brings 2.7 GB of CUDA. With no GPU, and no index of the user's, take the CPU's.
HAS_GPU = command -v nvidia-smi >/dev/null || test -e /dev/kfd
HAS_INDEX = $(BIN)/pip config list | grep -Eq '(index-url|no-index|find-links)='
CPU_TORCH = test "$$(uname)" = Linux && ! { $(HAS_GPU) || $(HAS_INDEX); } && \
	$(BIN)/pip install --retries 1 "$(TORCH)" --index-url https://download.pytorch.org/whl/cpu
ALL_BUT_TORCH = import tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
	print(*(each for each in project["dependencies"] if not each.startswith("torch")), sep="\n")

.venv/.app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip show --quiet torch 2>/dev/null || { $(CPU_TORCH); } || $(BIN)/pip install "$(TORCH)" || \
		echo "Taking the newest torch instead."
	$(BIN)/pip install -r requirements.txt || { echo "Going on without torch and the embedded model. To try again: rm $@" && \
		$(BIN)/python -c '$(ALL_BUT_TORCH)' >.venv/light.txt && \
		$(BIN)/pip install -r .venv/light.txt && $(BIN)/pip install --no-deps -e .; }
	touch $@

.venv/.dev: .venv/.app
	$(BIN)/pip install -e ".[dev]"
	touch $@
