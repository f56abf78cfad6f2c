# Every target first installs what it lacks, on Debian 12. Override the job count with JOBS=N.

JOBS ?= $(shell scripts/setup-jobs.sh)
PYTHON := .venv/bin/python
MUSLIN := build/bin/muslin
CONFIGURE := cmake -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
# The address sanitizer's dlopen does not look in the program's own library path.
SANITIZED := LD_LIBRARY_PATH=$(CURDIR)/build-sanitize/lib LSAN_OPTIONS=suppressions=$(CURDIR)/tests/support/leaks.supp
CPP_FILES = $(shell find $(wildcard src tests bench) -name '*.cpp' -o -name '*.hpp')

# Relative paths in its keys let ccache serve a second checkout.
export CCACHE_BASEDIR := $(CURDIR)

.PHONY: all setup demo test lint format bench soak
.NOTPARALLEL:

all: build/build.ninja
	cmake --build build -j $(JOBS) --target muslin _core

demo: all
	$(MUSLIN) simulate drop -o build/demo/drop.npz -o build/demo/drop.png
	$(MUSLIN) inspect build/demo/drop.npz

test: build/build.ninja
	cmake --build build -j $(JOBS) --target muslin _core tests
	ctest --test-dir build --output-on-failure --no-tests=error
	$(PYTHON) -m pytest

bench: build/build.ninja .venv/peers.stamp
	cmake --build build -j $(JOBS) --target muslin _core benchmarks
	$(PYTHON) bench/run.py

soak: all build-sanitize/build.ninja build-fuzz/build.ninja
	cmake --build build-sanitize -j $(JOBS) --target tests
	$(SANITIZED) ctest --test-dir build-sanitize --output-on-failure --no-tests=error
	cmake --build build-fuzz -j $(JOBS) --target fuzz_parsers
	$(PYTHON) -m pytest -m soak

lint: build/build.ninja
	@echo clang-format; clang-format-22 --dry-run --Werror $(CPP_FILES)
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy
	ninja -C build build.ninja
	$(PYTHON) scripts/lint_cpp.py --jobs $(JOBS)

format: setup
	@echo clang-format; clang-format-22 -i $(CPP_FILES)
	$(PYTHON) -m ruff check --fix-only
	$(PYTHON) -m ruff format

setup: .venv/requirements.stamp

build/packages.stamp: scripts/setup-debian.sh
	scripts/setup-debian.sh
	mkdir -p $(@D) && touch $@

.venv/requirements.stamp: requirements.txt | build/packages.stamp
	test -x .venv/bin/pip || python3 -m venv .venv
	$(PYTHON) -m pip install --disable-pip-version-check -r requirements.txt
	echo $(CURDIR)/build/python > "$$($(PYTHON) -c 'import site; print(site.getsitepackages()[0])')/muslin.pth"
	touch $@

.venv/peers.stamp: bench/requirements.txt | setup
	$(PYTHON) -m pip install --disable-pip-version-check -r $<
	touch $@

build/build.ninja: | setup
	$(CONFIGURE) -B build

# A build type of its own keeps the asserts on.
build-sanitize/build.ninja: | setup
	$(CONFIGURE) -B build-sanitize -DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_CXX_FLAGS="-O1 -g1 $(SANITIZERS)"

build-fuzz/build.ninja: | setup
	CXX=clang++-22 $(CONFIGURE) -B build-fuzz -DCMAKE_BUILD_TYPE=Sanitize \
	  -DCMAKE_CXX_FLAGS="-O1 -g1 $(SANITIZERS) -fsanitize=fuzzer-no-link"
