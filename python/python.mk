# The Python package's checks, which the Makefile includes.

PYTHON ?= python3
VENV ?= .venv
PYTHON_BUILD := $(CURDIR)/build/python
OLDEST := $(PYTHON_BUILD)/oldest.txt
PIP_INSTALL := -m pip install --quiet --no-compile --disable-pip-version-check
# Prints where the package came from, and fails unless it fits and predicts.
PYTHON_SMOKE := import cdtree; print(cdtree.__file__); \
	tree = cdtree.DecisionTreeClassifier().fit([[1], [2], [3]], ["a", "a", "b"]); \
	assert list(tree.predict([[0], [9]])) == ["a", "b"]

.PHONY: test-python test-postgres python-lint python-package python-pytest bench-python
.PHONY: python-from-wheel python-from-git test-sklearn test-oldest wheel

test-python: python-lint python-pytest test-sklearn python-from-wheel python-from-git

$(VENV)/dev-tools: python/requirements-dev.txt | test-tools
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python $(PIP_INSTALL) -r $<
	touch $@

python-lint: $(VENV)/dev-tools
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check python benches
	$(VENV)/bin/mypy python/cdtree python/examples python/benches $(wildcard benches/*.py)

# Installs a wheel for the tests. maturin would compile the optimised library again, so that is copied in afterwards.
python-package: $(VENV)/dev-tools $(STATIC)
	rm -rf $(PYTHON_BUILD)/wheel
	$(UNOPTIMISED) $(VENV)/bin/maturin build --release --interpreter $(VENV)/bin/python --out $(PYTHON_BUILD)/wheel
	$(VENV)/bin/python $(PIP_INSTALL) --force-reinstall --no-deps $(PYTHON_BUILD)/wheel/*.whl
	cp $(CARGO_TARGET_DIR)/release/libcdtree.so $(VENV)/lib/python*/site-packages/cdtree/_native/*.so

python-pytest: python-package
	$(VENV)/bin/pytest --quiet

test-sklearn: python-package
	$(VENV)/bin/python python/tests/sklearn_suite.py

# Runs the SQL export in a cluster of its own, which lives in a temporary folder and listens on no port.
test-postgres: python-package
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || command -v initdb >/dev/null || packaging/need postgresql
	$(VENV)/bin/pytest --quiet -m postgres

# The oldest versions that pyproject.toml allows. Later releases of pyarrow need NumPy 2, and do not tell pip.
$(OLDEST): pyproject.toml
	@mkdir -p $(@D)
	grep -Eo '[a-z-]+>=[0-9.]+' $< | sed 's/>=/==/' >$@
	echo 'pyarrow<26' >>$@
	rm -f $(PYTHON_BUILD)/oldest/dev-tools

test-oldest: $(OLDEST)
	PIP_CONSTRAINT=$(OLDEST) $(MAKE) python-pytest VENV=$(PYTHON_BUILD)/oldest

# Installs a wheel in a new environment, with the oldest dependencies and with nothing compiled.
define check_wheel
$(PYTHON) -m venv --clear $(PYTHON_BUILD)/$@-env
$(PYTHON_BUILD)/$@-env/bin/python $(PIP_INSTALL) --only-binary :all: --constraint $(OLDEST) $(1)
PATH= $(PYTHON_BUILD)/$@-env/bin/python -c '$(PYTHON_SMOKE)'
rm -rf $(PYTHON_BUILD)/$@-env
endef

python-from-wheel: python-package $(OLDEST)
	$(call check_wheel,$(PYTHON_BUILD)/wheel/*.whl)

# Zig links against an old glibc, so that the wheel runs on older systems than this one.
wheel: $(OLDEST) | c-tools
	@packaging/need python3-venv
	$(PYTHON) -m venv $(PYTHON_BUILD)/wheel-tools
	$(PYTHON_BUILD)/wheel-tools/bin/python $(PIP_INSTALL) cffi 'maturin[zig]'
	rm -f dist/cdtree-*.whl
	PATH="$(PYTHON_BUILD)/wheel-tools/bin:$$PATH" CARGO_TARGET_DIR=$(CARGO_TARGET_DIR)/wheel \
		maturin build --release --locked --strip --zig --compatibility manylinux2014 --out dist
	$(call check_wheel,dist/cdtree-*.whl)

# The repository is a snapshot of the working tree.
python-from-git: | test-tools
	rm -rf $(PYTHON_BUILD)/installs
	git init --quiet $(PYTHON_BUILD)/installs/source
	git --git-dir=$(PYTHON_BUILD)/installs/source/.git --work-tree=. add --all
	git -C $(PYTHON_BUILD)/installs/source -c user.name=test -c user.email=test@localhost \
		-c commit.gpgsign=false commit --quiet --no-verify --message=Snapshot
	$(PYTHON) -m venv $(PYTHON_BUILD)/installs/env
	$(UNOPTIMISED) $(PYTHON_BUILD)/installs/env/bin/python $(PIP_INSTALL) git+file://$(PYTHON_BUILD)/installs/source
	$(PYTHON_BUILD)/installs/env/bin/python -c '$(PYTHON_SMOKE)'
	rm -rf $(PYTHON_BUILD)/installs

bench-python: python-package
	$(VENV)/bin/python python/benches/overhead.py
