# make                builds the libraries
# make demo           runs the C++ example on Iris
# make test           runs every test and linter
# make test-postgres  runs the SQL export in PostgreSQL
# make install        installs into PREFIX, under DESTDIR if that is set
# make accuracy       prints cross-validated scores beside those of four peers
# make bench          times cdtree beside its peers
# make header         regenerates include/cdtree.h from src/ffi
# make settings       regenerates the lists of settings in the header and in docs/settings.md
# make picture        redraws docs/tree.png
#
# Each installs the Debian packages that it lacks, or names them if it may not.

PREFIX ?= /usr/local
# Relative to PREFIX.
LIBDIR ?= lib
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
CFLAGS ?= -O1 -g
CXXFLAGS ?= -O1 -g

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# The oldest release whose programs run with this library. It rises only if a C call or struct changes or goes.
ABI := 0.1
STATIC := $(CARGO_TARGET_DIR)/release/libcdtree.a
SHARED := build/lib/libcdtree.so.$(VERSION)
SYSTEM_LIBS := -lpthread -ldl -lm
RUST_SOURCES := $(shell find src -type f) Cargo.toml Cargo.lock build.rs cbindgen.toml
HEADERS := $(wildcard include/*.h include/*.hpp include/cdtree/*.hpp)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror
EIGEN = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags eigen3))
COMPILE_C = $(CC) -std=c99 $(WARNINGS) $(CFLAGS) -Iinclude
COMPILE_CXX = $(CXX) -std=c++11 $(WARNINGS) $(CXXFLAGS) -Iinclude $(EIGEN)
LINK = $(LDFLAGS) -Lbuild/lib -lcdtree -Wl,-rpath,'$$ORIGIN/../lib' $(SYSTEM_LIBS)

.PHONY: all accuracy demo test install header settings picture bench-cpp clean tools test-tools lint test-rust
.DELETE_ON_ERROR:

all: $(STATIC) $(SHARED)

tools:
	@packaging/need gcc g++ pkg-config libeigen3-dev

test-tools: tools
	@packaging/need cmake git graphviz locales nodejs npm python3-venv valgrind

# Cargo runs only when a source has changed, so `make && sudo make install` needs no Rust for root.
$(STATIC): $(RUST_SOURCES) | tools
	$(CARGO) build --release --locked
	@touch $@

# Cargo's own libcdtree.so has no SONAME, so that programs can link to it and run where it lies.
$(SHARED): $(STATIC) packaging/exports.map
	@mkdir -p $(@D)
	$(CC) -shared -o $@ $(LDFLAGS) -Wl,-soname,libcdtree.so.$(ABI) -Wl,--version-script=packaging/exports.map \
		-Wl,--gc-sections,--strip-debug,-z,defs,-z,relro,-z,now,-z,nodelete \
		-Wl,--whole-archive $< -Wl,--no-whole-archive $(SYSTEM_LIBS)
	ln -sf $(@F) $(@D)/libcdtree.so.$(ABI)
	ln -sf $(@F) $(@D)/libcdtree.so

build/examples/%: cpp_examples/%.cpp $(HEADERS) | $(SHARED)
	@mkdir -p $(@D)
	$(COMPILE_CXX) $< -o $@ $(LINK)

build/examples/%: cpp_examples/%.c $(HEADERS) | $(SHARED)
	@mkdir -p $(@D)
	$(COMPILE_C) $< -o $@ $(LINK)

demo: build/examples/iris
	@$< cpp_examples/data/iris.csv

build/benches/%: benches/%.cpp $(HEADERS) | $(SHARED)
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
	-e '/^prefix=/s| |\\ |g'

install: all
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

test-rust: | test-tools
	$(CARGO) test --locked

include tests/native.mk
include python/python.mk
include benches/bench.mk

test: test-tools lint test-rust test-native test-install test-python
