# The speed benchmarks of docs/benchmarks.md, which the Makefile includes.

.PHONY: bench bench-packages bench-peers bench-inputs bench-costs bench-one-row bench-cpp-peers

# One at a time, whatever --jobs says.
bench:
	$(MAKE) bench-peers bench-inputs bench-costs bench-one-row bench-cpp-peers

bench-packages: python-package
	$(VENV)/bin/python $(PIP_INSTALL) -r benches/requirements.txt

bench-peers: bench-packages
	$(VENV)/bin/python benches/speed.py --chart build/speed.png

bench-inputs: bench-packages
	$(VENV)/bin/python benches/inputs.py

bench-costs: | tools
	$(CARGO) bench --locked --bench costs

build/benches/one_row: benches/one_row.cpp benches/clusters.hpp $(HEADERS) | $(SHARED) tools
	@mkdir -p $(@D)
	$(COMPILE_CXX) -O2 -DNDEBUG $< -o $@ $(LINK)

bench-one-row: build/benches/one_row
	cd $(<D) && ./$(<F)

# Debian 12 has no mlpack, so its headers come from conda-forge unless MLPACK_PREFIX has them already.
MLPACK_PREFIX ?= build/mlpack

$(MLPACK_PREFIX)/include/mlpack.hpp:
	micromamba create --yes --quiet --prefix $(abspath $(MLPACK_PREFIX)) --channel conda-forge mlpack cereal ensmallen

build/benches/cpp_peers: benches/cpp_peers.cpp benches/clusters.hpp $(HEADERS) $(MLPACK_PREFIX)/include/mlpack.hpp | $(SHARED) tools
	@packaging/need libopencv-ml-dev
	@mkdir -p $(@D)
	$(COMPILE_CXX) -std=c++17 -O3 -DNDEBUG -fopenmp -DARMA_DONT_USE_WRAPPER -DARMA_DONT_USE_BLAS -DARMA_DONT_USE_LAPACK \
		-isystem /usr/include/opencv4 -idirafter $(MLPACK_PREFIX)/include $< -o $@ $(LINK) -lopencv_ml -lopencv_core

bench-cpp-peers: build/benches/cpp_peers
	$<
