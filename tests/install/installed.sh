#!/usr/bin/env bash
# Uses what `make install` installs.
source tests/install/common.sh

echo "== make install"
make -C "$checkout" --silent install PREFIX="$work/prefix" DESTDIR="$work/stage"
test ! -e "$work/prefix"
mv "$work/stage$work/prefix" "$work/prefix"
use_prefix
