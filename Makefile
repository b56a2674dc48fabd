# Short names for everyday jobs; CMake does the building. On Debian and Ubuntu each target installs
# what it lacks, after saying so.
#
#   make            the command, build/perframe
#   make demo       runs it on a built-in scene
#   make test       all tests; TESTS=regex picks some
#   make lint       format check, clang-tidy, ruff and mypy
#   make format     rewrites the sources in the project's format
#   make sanitize   the tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   make dist       the command, the C tests and their libraries in one relocatable folder

BUILD ?= build
DIST ?= dist
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
TESTS ?= .

CONFIGURE = scripts/configure $(BUILD) $(CMAKE_FLAGS)
COMPILE = cmake --build $(BUILD) --parallel $(JOBS)
CTEST = ctest --output-on-failure --parallel $(JOBS) --tests-regex '$(TESTS)'

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all demo test lint format sanitize dist clean

all:
	@scripts/install-tools build
	@$(CONFIGURE)
	@$(COMPILE) --target perframe-cli

demo: all
	cd $(BUILD) && ./perframe demo

test:
	@scripts/install-tools build test python
	@$(CONFIGURE)
	@$(COMPILE)
	@cd $(BUILD) && $(CTEST)

lint:
	@scripts/install-tools build test python lint
	@$(CONFIGURE)
	@scripts/format --check
	@scripts/tidy $(BUILD) $(JOBS)
	@.venv/bin/ruff check
	@.venv/bin/mypy

format:
	@scripts/install-tools python lint
	@scripts/format

# Sanitizers see only host code, so the kernels are built for one GPU and no GPU test runs.
sanitize: override BUILD := $(BUILD)/sanitize
sanitize:
	@scripts/install-tools build test python
	@$(CONFIGURE) -DPERFRAME_SANITIZE=address,undefined,float-cast-overflow \
		-DCMAKE_BUILD_TYPE=RelWithDebInfo -DPERFRAME_CUDA_ARCHITECTURES=80 --no-warn-unused-cli
	@$(COMPILE)
	@cd $(BUILD) && $(CTEST) --label-exclude cuda

dist:
	@scripts/install-tools build test
	@$(CONFIGURE)
	@$(COMPILE)
	@scripts/gather-dist $(BUILD) $(DIST)

clean:
	@if [ -f $(BUILD)/CMakeCache.txt ]; then cmake --build $(BUILD) --target clean; fi
