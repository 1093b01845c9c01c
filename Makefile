PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
NATIVE := $(wildcard src/native/*)
BUILD_INPUTS := pyproject.toml CMakeLists.txt $(NATIVE)

.PHONY: demo test lint format bench sanitize fuzz check-install

demo: $(VENV)/.base  ## Build an environment and take the bundled example from scores to a report
	$(BIN)/textgauge demo

test: $(VENV)/.dev  ## Build the development environment and run the tests
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses auto $(TESTS)

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/clang-format --dry-run --Werror $(NATIVE)
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(NATIVE)

BENCH ?= overlap
bench: $(VENV)/.bench  ## make bench BENCH=name runs benchmarks/name.py
	$(BIN)/python benchmarks/$(BENCH).py

INSTALL ?= wheel sdist git extras
check-install:  ## Install into clean environments outside the checkout, and use each
	$(PYTHON) scripts/check_install.py $(INSTALL)

fuzz: $(VENV)/.fuzz  ## make fuzz FUZZ='csv --seconds 60' narrows it
	$(BIN)/python -m fuzz $(FUZZ)

# The contract's cases for the metrics that run in the compiled core. The others load models.
COMPILED := not test_contract or not bleurt and ([bleu or [chrf or [rouge or [ter or [wer \
	or [cider or [nist or [parent or [meteor or [sari or [self_bleu or [distinct or [repetition)
# Python itself is not instrumented, so the runtimes are preloaded and its allocator is bypassed.
# Python frees little at exit, so leaks are not reported. Needs GCC on Linux.
sanitize: $(VENV)/.dev  ## Run the tests of the compiled core under AddressSanitizer and UBSan
	$(PIP) --no-deps --upgrade --target build/sanitized . -Cinstall.strip=false \
		-Ccmake.build-type=RelWithDebInfo -Ccmake.define.TEXTGAUGE_SANITIZE=ON
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc \
		PYTHONPATH="build/sanitized:$$(echo $(VENV)/lib/python*/site-packages)" \
		$(BIN)/python -S -m pytest --quiet --capture=sys -k '$(COMPILED)' tests/native tests/text \
		tests/api/test_fit.py tests/api/test_input.py tests/io/test_fuzz_targets.py \
		tests/metrics/test_contract.py tests/metrics/test_cider.py tests/metrics/test_parent.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# An editable install writes no bytecode, and compiling it would be most of a command's start-up.
# pip would compile the libraries on one core, tests and all. Some of their files need a newer Python.
define install
	$(PIP) --no-compile --editable '.$(1)'
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m compileall -qq -j0 -x '/site-packages/.*/tests/' $(VENV)/lib || true
endef

$(VENV)/.base: $(BUILD_INPUTS) | $(BIN)/python
	$(call install,)
	@touch $@

$(VENV)/.dev: $(BUILD_INPUTS) constraints.txt | $(BIN)/python
	$(call install,[dev])
	scripts/install_parser_model.sh $(BIN)/python
	@touch $(VENV)/.base $@

$(VENV)/.bench: $(BUILD_INPUTS) constraints.txt | $(BIN)/python
	$(call install,[dev$(COMMA)bench])
	scripts/install_parser_model.sh $(BIN)/python
	@touch $(VENV)/.base $(VENV)/.dev $@

$(VENV)/.fuzz: $(BUILD_INPUTS) | $(BIN)/python
	$(call install,[fuzz])
	@touch $(VENV)/.base $@

COMMA := ,
