# The Python package's checks, which the Makefile includes.

PYTHON ?= python3
VENV ?= .venv
PYTHON_BUILD := $(CURDIR)/build/python
PIP_INSTALL := -m pip install --quiet --no-compile --disable-pip-version-check
# Prints where the package came from, and fails unless it fits and predicts.
PYTHON_SMOKE := import cdtree; print(cdtree.__file__); \
	tree = cdtree.DecisionTreeClassifier().fit([[1], [2], [3]], ["a", "a", "b"]); \
	assert list(tree.predict([[0], [9]])) == ["a", "b"]

.PHONY: test-python test-postgres python-lint python-package python-pytest python-installs bench-python

test-python: python-lint python-pytest python-installs

$(VENV)/dev-tools: python/requirements-dev.txt | test-tools
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python $(PIP_INSTALL) -r $<
	touch $@

python-lint: $(VENV)/dev-tools
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check python benches
	$(VENV)/bin/mypy python/cdtree python/examples python/benches $(wildcard benches/*.py)

# Builds the wheel, and installs it for the tests.
python-package: $(VENV)/dev-tools
	rm -rf $(PYTHON_BUILD)/wheel
	$(VENV)/bin/maturin build --release --interpreter $(VENV)/bin/python --out $(PYTHON_BUILD)/wheel
	$(VENV)/bin/python $(PIP_INSTALL) --force-reinstall --no-deps $(PYTHON_BUILD)/wheel/*.whl

python-pytest: python-package
	@fc-list :lang=zh | grep -q . || packaging/need fonts-wqy-microhei
	$(VENV)/bin/pytest --quiet

# Runs the SQL export in a cluster of its own, which lives in a temporary folder and listens on no port.
test-postgres: python-package
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || command -v initdb >/dev/null || packaging/need postgresql
	$(VENV)/bin/pytest --quiet -m postgres

# Installs the wheel, and then from git, each in a new environment. The git repository is a snapshot of the
# working tree, so it may share the target directory, and no dependency is compiled twice.
python-installs: python-package
	rm -rf $(PYTHON_BUILD)/installs
	git init --quiet $(PYTHON_BUILD)/installs/source
	git --git-dir=$(PYTHON_BUILD)/installs/source/.git --work-tree=. add --all
	git -C $(PYTHON_BUILD)/installs/source -c user.name=test -c user.email=test@localhost \
		-c commit.gpgsign=false commit --quiet --no-verify --message=Snapshot
	set -e; export CARGO_TARGET_DIR=$(abspath $(CARGO_TARGET_DIR)); cd $(PYTHON_BUILD)/installs; \
	for source in ../wheel/*.whl git+file://$$PWD/source; do \
		$(PYTHON) -m venv --clear env; \
		env/bin/python $(PIP_INSTALL) $$source; \
		env/bin/python -c '$(PYTHON_SMOKE)'; \
	done
	rm -rf $(PYTHON_BUILD)/installs

bench-python: python-package
	$(VENV)/bin/python python/benches/overhead.py
