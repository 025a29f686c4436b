# Builds and tests a wheel and a C archive for each platform, and keeps them as artifacts.
name: platforms

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update
      - run: make test

  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: make wheel
      - if: runner.os != 'Linux'
        run: |
          python -m pip install cffi maturin
          maturin build --release --locked --strip --out dist
      - name: Test the installed wheel
        env:
          PYTHONUTF8: "1"
        run: |
          python -m pip install --only-binary cdtree dist/*.whl pandas pytest matplotlib polars pyarrow
          python -m pytest python/tests/test_{frames,inputs,losses,options,running,saving,sklearn_checks,version_1}.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl

  archive:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    env:
      NAME: cdtree-${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      # Before Eigen is there, so that the archive names no folder of this machine.
      - name: Build and install
        run: |
          cmake -S . -B build/library
          cmake --build build/library --config Release
          cmake --install build/library --config Release --prefix "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - if: runner.os == 'Linux'
        run: packaging/need libeigen3-dev
      - if: runner.os == 'macOS'
        run: brew install eigen
      - if: runner.os == 'Windows'
        run: |
          vcpkg install eigen3:x64-windows
          echo "CMAKE_PREFIX_PATH=$VCPKG_INSTALLATION_ROOT/installed/x64-windows" >>"$GITHUB_ENV"
      - name: Test the unpacked archive
        run: |
          rm -r "$NAME"
          tar -xzf "$NAME.tar.gz" -C build
          cmake -S tests/ports -B build/tests -Dcdtree_DIR="$GITHUB_WORKSPACE/build/$NAME/lib/cmake/cdtree"
          cmake --build build/tests --config Release --parallel 4
          ctest --test-dir build/tests --build-config Release --output-on-failure
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: models-${{ matrix.os }}
          path: build/tests/work/models
          if-no-files-found: error

  same-models:
    needs: archive
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: models-*
      - run: diff --recursive --from-file models-ubuntu-22.04 models-*
