# Short names for everyday jobs; CMake does the building. On Debian and Ubuntu each target installs
# what it lacks, after saying so.
#
#   make            the command, build/perframe
#   make demo       runs it on a built-in scene
#   make test       all tests; TESTS=regex picks some
#   make lint       format check, clang-tidy, ruff and mypy
#   make format     rewrites the sources in the project's format
#   make sanitize   the tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   make tsan       the tests of threads under ThreadSanitizer
#   make test-arm   cross-compiles for aarch64, tests under qemu, and compares the bytes with ours
#   make peers      times OpenCV and perframe in turn; PEERS_FLAGS=--help lists the choices
#   make dist       the command, the C tests and their libraries in one relocatable folder

BUILD ?= build
DIST ?= dist
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
TESTS ?= .
PEERS_FLAGS ?=

CONFIGURE = scripts/configure $(BUILD) $(CMAKE_FLAGS)
COMPILE = cmake --build $(BUILD) --parallel $(JOBS)
CTEST = ctest --output-on-failure --parallel $(JOBS) --tests-regex '$(TESTS)'

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all demo test lint format sanitize tsan test-arm peers dist clean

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
sanitize: export PERFRAME_TEST_PERCENT ?= 40
sanitize:
	@scripts/install-tools build test python
	@$(CONFIGURE) -DPERFRAME_SANITIZE=address,undefined,float-cast-overflow \
		-DCMAKE_BUILD_TYPE=RelWithDebInfo -DPERFRAME_CUDA_ARCHITECTURES=80 --no-warn-unused-cli
	@$(COMPILE)
	@cd $(BUILD) && $(CTEST) --label-exclude cuda

# ThreadSanitizer cannot cope with the widely randomised addresses of recent kernels. Containers may
# forbid turning that off.
SETARCH = setarch $(shell uname -m) -R
FIXED_ADDRESSES = $(shell $(SETARCH) true 2> /dev/null && echo $(SETARCH))

tsan: override BUILD := $(BUILD)/tsan
tsan: TESTS = ^(pool|checkasm|core-running|vision-track)
tsan: export PERFRAME_TEST_PERCENT ?= 10
tsan: export PERFRAME_TEST_VARIANT ?= */3
tsan:
	@scripts/install-tools build test
	@$(CONFIGURE) -DPERFRAME_SANITIZE=thread -DCMAKE_BUILD_TYPE=RelWithDebInfo -DPERFRAME_CUDA=OFF
	@$(COMPILE)
	@cd $(BUILD) && TSAN_OPTIONS=halt_on_error=1 $(FIXED_ADDRESSES) $(CTEST) --label-exclude cuda

ARM_LIBRARIES = $(abspath $(BUILD))/arm-libraries

# Tests that start other programs are left out, because qemu does not follow them. So are the slowest
# tests of the tracker's options, whose results the hashes cover.
test-arm: TESTS = ^(core-|io-|lens-|pool|rectification|vision-)
test-arm: LEFT_OUT = core-.*driver|vision-(hints|measures|ransac)
test-arm: export PERFRAME_TEST_PERCENT ?= 30
test-arm:
	@scripts/install-tools build test arm
	@scripts/fetch-arm-libraries $(ARM_LIBRARIES)
	@$(CONFIGURE)
	@$(COMPILE) --target test-checkasm
	@scripts/configure $(BUILD)/arm $(CMAKE_FLAGS) -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake \
		-DPERFRAME_ARM_LIBRARIES=$(ARM_LIBRARIES) -DPERFRAME_CUDA=OFF
	@cmake --build $(BUILD)/arm --parallel $(JOBS)
	@cd $(BUILD)/arm && $(CTEST) --label-exclude cuda --exclude-regex '$(LEFT_OUT)'
	@scripts/compare-hashes $(BUILD) $(BUILD)/arm

peers: all
	@scripts/install-tools python
	@.venv/bin/python3 bench/peers.py --command $(BUILD)/perframe $(PEERS_FLAGS)

dist:
	@scripts/install-tools build test
	@$(CONFIGURE)
	@$(COMPILE)
	@scripts/gather-dist $(BUILD) $(DIST)

clean:
	@if [ -f $(BUILD)/CMakeCache.txt ]; then cmake --build $(BUILD) --target clean; fi
