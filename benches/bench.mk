# The speed benchmarks of docs/benchmarks.md, which the Makefile includes.

.PHONY: bench bench-peers bench-costs bench-one-row bench-cpp bench-tools
.NOTPARALLEL: bench

bench: bench-peers bench-costs bench-one-row bench-cpp

bench-peers: python-package
	$(VENV)/bin/python $(PIP_INSTALL) -r benches/requirements.txt
	$(VENV)/bin/python benches/speed.py --chart build/speed.png

bench-costs: | tools
	$(CARGO) bench --locked --bench costs

build/benches/one_row: benches/one_row.cpp benches/clusters.hpp $(HEADERS) | $(SHARED)
	@mkdir -p $(@D)
	$(COMPILE_CXX) -O2 -DNDEBUG $< -o $@ $(LINK)

bench-one-row: build/benches/one_row
	cd $(<D) && ./$(<F)

bench-tools:
	@packaging/need libopencv-ml-dev libmlpack-dev libensmallen-dev

build/benches/cpp_peers: benches/cpp_peers.cpp benches/clusters.hpp $(HEADERS) | $(SHARED) bench-tools
	@mkdir -p $(@D)
	$(COMPILE_CXX) -std=c++17 -O3 -DNDEBUG -fopenmp -isystem /usr/include/opencv4 $< -o $@ $(LINK) \
		-lopencv_ml -lopencv_core -larmadillo

bench-cpp: build/benches/cpp_peers
	$<
