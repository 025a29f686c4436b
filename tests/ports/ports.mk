# The checks of docs/platforms.md. They fetch their toolchains with micromamba, and are not part of `make test`.

.PHONY: test-arm test-windows test-eigen check-platforms check-workflow

TOOLCHAINS := $(abspath build/toolchains)
PORTS := $(abspath build/ports)
conda = micromamba create --yes --quiet --channel conda-forge --prefix $(1) $(2)

CROSS_RUST := $(TOOLCHAINS)/rust-1.94
OLDEST_RUST := $(TOOLCHAINS)/rust-$(shell sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
CHECKED_TARGETS := x86_64-pc-windows-msvc aarch64-apple-darwin
EIGENS := $(addprefix $(TOOLCHAINS)/eigen-,3.3 3.4 5)
# Sets up the commands that follow for a Rust toolchain.
use_rust = export PATH="$(1)/bin:$$PATH" CARGO_TARGET_DIR=$(PORTS)/$(notdir $(1)) GNUMAKEFLAGS=--no-print-directory;

$(CROSS_RUST):
	$(call conda,$@,$(subst -,=,$(@F)) rust-src $(addprefix rust-std-,aarch64-unknown-linux-gnu $(CHECKED_TARGETS)))

$(OLDEST_RUST) $(EIGENS) $(TOOLCHAINS)/actionlint:
	$(call conda,$@,$(subst -,=,$(@F)))

check-platforms: | $(CROSS_RUST) $(OLDEST_RUST) c-tools
	$(call use_rust,$(CROSS_RUST)) cargo check --locked $(addprefix --target ,$(CHECKED_TARGETS))
	$(call use_rust,$(OLDEST_RUST)) cargo check --locked

check-workflow: | $(TOOLCHAINS)/actionlint
	$(TOOLCHAINS)/actionlint/bin/actionlint

# Runs the C++ tests and the demo with each Eigen.
test-eigen: $(SHARED) | $(EIGENS) tools
	set -e; for eigen in $(EIGENS); do \
		PKG_CONFIG_PATH=$$eigen/share/pkgconfig $(MAKE) --assume-new=include/cdtree.h \
			test-headers test-cpp test-examples test-blog; \
	done

build/ports/models: tests/ports/models.c $(TEST_HEADERS) | $(SHARED)
	@mkdir -p $(@D)
	$(COMPILE_C) $< -o $@ $(LINK)

# Builds and installs the library with CMake, runs the tests on that, and compares their models with this machine's.
# The arguments are the options of both builds, and those of the tests' alone.
define cross_test
cmake -S . -B $(PORTS)/$@/library -DCDTREE_TARGET_DIR=$$CARGO_TARGET_DIR $(1) && \
cmake --build $(PORTS)/$@/library && \
cmake --install $(PORTS)/$@/library --prefix $(PORTS)/$@/prefix >/dev/null && \
cmake -S tests/ports -B $(PORTS)/$@/tests -DCMAKE_PREFIX_PATH=$(PORTS)/$@/prefix $(1) $(2) && \
cmake --build $(PORTS)/$@/tests && \
ctest --test-dir $(PORTS)/$@/tests --output-on-failure && \
($(call run_each,build/ports/models)) && \
diff --recursive --report-identical-files --brief build/ports/models.$@ $(PORTS)/$@/tests/work/models
endef

cross_compilers = -DCMAKE_SYSTEM_NAME=$(1) -DCMAKE_SYSTEM_PROCESSOR=$(2) \
	-DCMAKE_C_COMPILER=$(subst %,gcc,$(3)) -DCMAKE_CXX_COMPILER=$(subst %,g++,$(3)) --no-warn-unused-cli

# QEMU ignores caps on the address space, and takes many minutes over `cycles`.
test-arm: build/ports/models | $(CROSS_RUST) $(LOCALE)
	@packaging/need g++-aarch64-linux-gnu qemu-user
	$(call use_rust,$(CROSS_RUST)) export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu LOCPATH=$(abspath $(dir $(LOCALE))); \
	$(call cross_test,$(call cross_compilers,Linux,aarch64,aarch64-linux-gnu-%),\
		-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 -DLEFT_OUT='cycles;dlopen;memory_caps')

MINGW := x86_64-w64-mingw32-%-posix
MINGW_RUST := $(CROSS_RUST)/lib/rustlib/x86_64-pc-windows-gnu/lib

# conda-forge has no standard library for MinGW. Cargo builds it from source, except for these objects.
$(MINGW_RUST)/%.o: | $(CROSS_RUST)
	@mkdir -p $(@D)
	RUSTC_BOOTSTRAP=1 $(CROSS_RUST)/bin/rustc --target x86_64-pc-windows-gnu --emit obj -o $@ \
		$(CROSS_RUST)/lib/rustlib/src/rust/library/rtstartup/$*.rs

# Wine takes its code page from the locale, so this runs as a Chinese Windows does.
test-windows: build/ports/models | $(MINGW_RUST)/rsbegin.o $(MINGW_RUST)/rsend.o build/locale/zh_CN.UTF-8
	@packaging/need g++-mingw-w64-x86-64-posix wine wine64
	@mkdir -p $(PORTS)/$@/tests
	$(subst %,gcc,$(MINGW)) -shared tests/ports/process_prng.c -o $(PORTS)/$@/tests/bcryptprimitives.dll
	$(call use_rust,$(CROSS_RUST)) export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind \
		WINEPREFIX=$(PORTS)/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' \
		LOCPATH=$(abspath $(dir $(LOCALE))) LC_ALL= LC_CTYPE=zh_CN.UTF-8; \
	wineboot --init && \
	$(call cross_test,$(call cross_compilers,Windows,x86_64,$(MINGW)),-DCMAKE_CROSSCOMPILING_EMULATOR=wine)
	grep 'ok .*paths_in_the_code_page' $(PORTS)/$@/tests/Testing/Temporary/LastTest.log
