# The checks that use the library from outside Rust. Run them from the top of the repository.

.PHONY: test-native test-c test-cpp test-headers test-examples test-node test-blog test-valgrind test-asan test-unit
.PHONY: test-install test-installed test-from-source

test-native: test-headers test-c test-examples test-node test-blog test-valgrind test-asan

# These run plainly, under Valgrind and under AddressSanitizer.
CHECKED := errors paths calls frames explain hard_cases host classes explaining losses sparse sparse_eigen
# These measure or cap the process's memory, or load the library themselves.
PLAIN := cycles memory_caps dlopen
TEST_HEADERS := $(HEADERS) $(wildcard tests/c/*.h)
LOCALE := build/locale/de_DE.UTF-8
# Each program works in its own folder, for each target.
run_each = set -e; export LOCPATH=$(abspath $(dir $(LOCALE))); for program in $(abspath $(1)); do \
	rm -rf $$program.$@; mkdir $$program.$@; cd $$program.$@; $(2) $$program; done

build/tests/%.o: tests/c/%.c $(TEST_HEADERS) | tools
	@mkdir -p $(@D)
	$(COMPILE_C) -D_GNU_SOURCE -c $< -o $@

build/tests/%.o: tests/cpp/%.cpp $(TEST_HEADERS) | tools
	@mkdir -p $(@D)
	$(COMPILE_CXX) -O0 -c $< -o $@

$(addprefix build/tests/,$(CHECKED) $(filter-out dlopen,$(PLAIN))): %: %.o | $(SHARED)
	$(CXX) $< -o $@ $(LINK)

build/tests/dlopen: build/tests/dlopen.o | $(SHARED)
	$(CC) $< -o $@ -Wl,-rpath,'$$ORIGIN/../lib' $(SYSTEM_LIBS)

build/locale/%.UTF-8: | test-tools
	@mkdir -p $(@D)
	localedef -i $* -f UTF-8 $@

test-c: $(addprefix build/tests/,$(CHECKED) $(PLAIN)) | $(LOCALE)
	@$(call run_each,$^)

test-cpp: $(patsubst tests/cpp/%.cpp,build/tests/%,$(wildcard tests/cpp/*.cpp))
	@$(call run_each,$^)

VALGRIND := valgrind --quiet --error-exitcode=1 --leak-check=full --fair-sched=yes \
	--suppressions=$(abspath tests/c/valgrind.supp)

test-valgrind: $(addprefix build/tests/,$(CHECKED)) | $(LOCALE)
	@$(call run_each,$^,$(VALGRIND))

# Valgrind hides AVX-512, so those paths need this. Only a nightly toolchain can instrument the Rust code.
NIGHTLY := $(firstword $(shell rustup toolchain list 2>/dev/null | grep '^nightly'))
ASAN_STATIC := $(if $(NIGHTLY),build/asan/libcdtree.a,$(STATIC))
ASAN_CARGO := RUSTFLAGS="-Zsanitizer=address $(THIS_CPU)" CARGO_BUILD_TARGET=host-tuple \
	CARGO_TARGET_DIR=$(CARGO_TARGET_DIR)/asan rustup run $(NIGHTLY) cargo

build/asan/libcdtree.a: $(RUST_SOURCES) | tools
	@mkdir -p $(@D)
	$(ASAN_CARGO) build --locked --lib $(SHORT_TESTS)
	cp $(CARGO_TARGET_DIR)/asan/*/debug/libcdtree.a $@

test-unit: | $(ASAN_STATIC) test-tools
	$(if $(NIGHTLY),$(ASAN_CARGO),$(CARGO)) test --locked --lib $(SHORT_TESTS)

build/asan/%: tests/c/%.c $(TEST_HEADERS) $(ASAN_STATIC)
	@mkdir -p $(@D)
	$(COMPILE_C) -D_GNU_SOURCE -fsanitize=address $< -o $@ $(ASAN_STATIC) $(SYSTEM_LIBS)

build/asan/%: tests/cpp/%.cpp $(TEST_HEADERS) $(ASAN_STATIC) | tools
	@mkdir -p $(@D)
	$(COMPILE_CXX) -O0 -fsanitize=address $< -o $@ $(ASAN_STATIC) $(SYSTEM_LIBS)

test-asan: $(addprefix build/asan/,$(CHECKED)) | $(LOCALE)
	$(if $(NIGHTLY),,@echo "No nightly toolchain: AddressSanitizer sees the Rust code's allocations and copies only.")
	@$(call run_each,$^)

# The main headers stand alone, all compile after windows.h, and the classes compile cleanly as C++20 too.
# Headers are ASCII, which MSVC reads alike in every code page.
test-headers: | tools
	$(COMPILE_C) -fsyntax-only include/cdtree.h
	for header in cdtree.h CDTree.hpp RFCSV.hpp cdtree/cdtree.hpp; do \
		echo "#include <$$header>" | $(COMPILE_CXX) -fsyntax-only -x c++ - || exit; \
	done
	$(COMPILE_CXX) -fsyntax-only $(addprefix -include ,tests/cpp/windows_macros.hpp $(HEADERS)) -x c++ /dev/null
	! LC_ALL=C grep -n '[^[:print:]]' $(HEADERS)
	$(COMPILE_CXX) -std=c++20 -fsyntax-only tests/cpp/classes.cpp

test-examples: $(addprefix build/examples/,iris loans plain_c) | test-tools
	test $$(build/examples/iris | grep -Ec 'accuracy (9[0-9]|100)%') = 3
	build/examples/loans build/examples | grep 'accuracy 9'
	dot -Tsvg build/examples/loans.dot | grep -q salaried
	test $$(build/examples/plain_c | grep -Ec 'sleep: pass|metres: 1200') = 2

test-node: $(SHARED) | test-tools
	cd examples/node && npm ci --ignore-scripts --no-audit --no-fund && CDTREE_LIBRARY=$(abspath $<) npm test

test-blog: $(SHARED) | tools
	CXX="$(CXX)" STANDARD=$(OLDEST_CXX) tests/cpp/blog.sh

test-install: test-from-source test-installed

test-installed: all | test-tools
	CXX="$(CXX)" tests/install/installed.sh

test-from-source: | test-tools
	$(UNOPTIMISED) env CARGO="$(CARGO)" CXX="$(CXX)" tests/install/from_source.sh
