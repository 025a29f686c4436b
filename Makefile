# make                builds the libraries
# make demo           runs the C++ example on Iris
# make test           runs the tests and linters
# make test-sklearn   runs scikit-learn's own tree tests on cdtree
# make test-postgres  runs the SQL export in PostgreSQL
# make install        installs into PREFIX, under DESTDIR if that is set
# make wheel          builds a manylinux wheel into dist
# make accuracy       prints cross-validated scores beside those of four peers
# make bench          times cdtree beside its peers
# make header         regenerates include/cdtree.h from src/ffi
# make settings       regenerates the lists of settings in the header and in docs/settings.md
# make picture        redraws docs/tree.png
#
# docs/platforms.md lists the checks for other platforms.
# Each installs the Debian packages that it lacks, or names them if it may not.

PREFIX ?= /usr/local
# Relative to PREFIX.
LIBDIR ?= lib
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
CFLAGS ?= -O1 -g
CXXFLAGS ?= -O1 -g

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
ABI := $(shell sed -n 's/^abi = "\(.*\)"/\1/p' Cargo.toml)
STATIC := $(CARGO_TARGET_DIR)/release/libcdtree.a
SHARED := build/lib/libcdtree.so.$(VERSION)
SYSTEM_LIBS := -lpthread -ldl -lm
RUST_SOURCES := $(shell find src -type f) Cargo.toml Cargo.lock build.rs cbindgen.toml
HEADERS := $(wildcard include/*.h include/*.hpp include/cdtree/*.hpp)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror
EIGEN = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags eigen3))
COMPILE_C = $(CC) -std=c99 $(WARNINGS) $(CFLAGS) -Iinclude
OLDEST_CXX = $(shell pkg-config --atleast-version=5 eigen3 && echo c++14 || echo c++11)
COMPILE_CXX = $(CXX) -std=$(OLDEST_CXX) $(WARNINGS) $(CXXFLAGS) -Iinclude $(EIGEN)
LINK = $(LDFLAGS) -Lbuild/lib -lcdtree -Wl,-rpath,'$$ORIGIN/../lib' $(SYSTEM_LIBS)

# The kernels take most of a build, once for each instruction set. This compiles only the set that will run.
THIS_CPU := -Ctarget-cpu=native
# Runs a command that compiles the crate to check its packaging and not its speed. Such commands share their outputs,
# so they take turns.
UNOPTIMISED = mkdir -p build && CARGO_TARGET_DIR=$(abspath build/unoptimised) CARGO_PROFILE_RELEASE_OPT_LEVEL=0 \
	RUSTFLAGS=$(THIS_CPU) flock build/unoptimised.lock

# These grow many trees, so they run on the release build. The other Rust tests run in test-unit, with debug assertions.
LONG_SUITES := explain exports learning pruning
LONG_TESTS := $(addprefix --test ,$(LONG_SUITES))
SHORT_TESTS := $(addprefix --test ,fuzz imports $(filter-out $(LONG_SUITES),$(subst tests/,,$(subst /main.rs,,$(wildcard tests/*/main.rs)))))

ifneq ($(filter test,$(MAKECMDGOALS)),)
# More jobs than cores, since some wait for a download or a lock.
MAKEFLAGS += --jobs=$(shell expr $$(nproc) + 2) --output-sync=target
export CARGO_INCREMENTAL ?= 0
export CARGO_PROFILE_DEV_DEBUG ?= 0
endif
# Cargo would look for make's jobserver, which is closed to it.
unexport MAKEFLAGS MFLAGS

.PHONY: all accuracy demo test install header settings picture bench-cpp clean c-tools tools tools-if-allowed test-tools lint test-rust
.DELETE_ON_ERROR:

all: $(STATIC) $(SHARED)

c-tools:
	@packaging/need gcc

CXX_PACKAGES := g++ pkg-config libeigen3-dev

tools: c-tools
	@packaging/need $(CXX_PACKAGES)

tools-if-allowed: c-tools
	@packaging/need $(CXX_PACKAGES) || echo "Going on without them: only C++ programs need Eigen."

test-tools: tools
	@packaging/need cmake fonts-wqy-microhei git graphviz locales nodejs npm python3-venv valgrind

# Cargo runs only when a source has changed, so `make && sudo make install` needs no Rust for root.
$(STATIC): $(RUST_SOURCES) | c-tools
	$(CARGO) build --release --locked $(RELEASE_TARGETS)
	@touch $@

# Cargo's own libcdtree.so has no SONAME, so that programs can link to it and run where it lies.
$(SHARED): $(STATIC) packaging/exports.map
	@mkdir -p $(@D)
	$(CC) -shared -o $@ $(LDFLAGS) -Wl,-soname,libcdtree.so.$(ABI) -Wl,--version-script=packaging/exports.map \
		-Wl,--gc-sections,--strip-debug,-z,defs,-z,relro,-z,now,-z,nodelete \
		-Wl,--whole-archive $< -Wl,--no-whole-archive $(SYSTEM_LIBS)
	ln -sf $(@F) $(@D)/libcdtree.so.$(ABI)
	ln -sf $(@F) $(@D)/libcdtree.so

build/examples/%: cpp_examples/%.cpp $(HEADERS) | $(SHARED) tools
	@mkdir -p $(@D)
	$(COMPILE_CXX) $< -o $@ $(LINK)

build/examples/%: cpp_examples/%.c $(HEADERS) | $(SHARED)
	@mkdir -p $(@D)
	$(COMPILE_C) $< -o $@ $(LINK)

demo: build/examples/iris
	@$< cpp_examples/data/iris.csv

build/benches/%: benches/%.cpp $(HEADERS) | $(SHARED) tools
	@mkdir -p $(@D)
	$(COMPILE_CXX) -O2 $< -o $@ $(LINK)

bench-cpp: build/benches/cpp_overhead
	$<

accuracy: | tools
	$(CARGO) bench --locked --bench accuracy

picture: build/examples/loans
	@packaging/need graphviz
	$< build/examples
	dot -Tpng build/examples/loans.dot -o docs/tree.png

header: | tools
	cp "$$($(CARGO) check --message-format=json-render-diagnostics | \
		sed -n 's|.*"out_dir":"\([^"]*/cdtree-[0-9a-f]*/out\)".*|\1|p')/cdtree.h" include/cdtree.h

settings: | tools
	CDTREE_WRITE_SETTINGS=1 $(CARGO) test --locked --test settings are_current
	$(MAKE) header

ABSOLUTE_PREFIX = $(shell realpath -ms "$(PREFIX)")
ROOT = $(DESTDIR)$(ABSOLUTE_PREFIX)
FILL_IN = sed -e 's|@PREFIX@|$(ABSOLUTE_PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@SYSTEM_LIBS@|$(SYSTEM_LIBS)|' \
	-e 's|@VERSION@|$(VERSION)|; s|@ABI@|$(ABI)|; s|@LIB_TO_PREFIX@|$(shell realpath -ms --relative-to=/$(LIBDIR) /)|' \
	-e 's|@EIGEN_CFLAGS@|$(shell pkg-config --silence-errors --cflags eigen3)|' -e '/^prefix=/s| |\\ |g'

install: all tools-if-allowed
	install -Dm644 -t "$(ROOT)/include" $(wildcard include/*.h include/*.hpp)
	install -Dm644 -t "$(ROOT)/include/cdtree" include/cdtree/*.hpp
	install -Dm644 -t "$(ROOT)/share/doc/cdtree" LICENSE-APACHE LICENSE-MIT
	install -Dm644 -t "$(ROOT)/$(LIBDIR)" $(STATIC)
	install -Dm755 -t "$(ROOT)/$(LIBDIR)" $(SHARED)
	cp -P build/lib/libcdtree.so build/lib/libcdtree.so.$(ABI) "$(ROOT)/$(LIBDIR)"
	install -Dm644 -t "$(ROOT)/$(LIBDIR)/cmake/cdtree" packaging/cdtree-import.cmake
	$(FILL_IN) packaging/cdtree.pc.in | install -Dm644 /dev/stdin "$(ROOT)/$(LIBDIR)/pkgconfig/cdtree.pc"
	for name in cdtree-config.cmake cdtree-config-version.cmake; do \
		$(FILL_IN) packaging/$$name.in | install -m644 /dev/stdin "$(ROOT)/$(LIBDIR)/cmake/cdtree/$$name" || exit; \
	done

clean:
	rm -rf build $(CARGO_TARGET_DIR)

lint: | tools
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- --deny warnings
	RUSTDOCFLAGS="--deny warnings" $(CARGO) doc --locked --no-deps

# The tests' dependencies change the features of the library's. Naming one test here spares compiling it twice.
test test-rust: RELEASE_TARGETS := --lib --test imports
test-rust: $(STATIC) | test-tools
	$(CARGO) test --release --locked $(LONG_TESTS)
	$(CARGO) test --release --locked --doc

include tests/native.mk
include tests/ports/ports.mk
include python/python.mk
include benches/bench.mk

# The longest chains come first.
test: all test-unit test-python test-rust test-install test-native lint
