#!/usr/bin/env bash
# Builds the blog's own program, unchanged and then with its other algorithms, where a copy of it is at hand.
set -euo pipefail
main=../shared/seeds/blog_main.cpp
if [ ! -e $main ]; then
    echo "Skipped the blog's program: there is no $main"
    exit
fi
rm -rf build/blog
mkdir -p build/blog/run
ln -s "$(realpath ../shared/data/blog)" build/blog/data
read -ra eigen <<<"$(pkg-config --cflags eigen3)"

# Edits the program with the sed script, and expects the pattern as its accuracy.
expect() {
    sed "$1" $main | "${CXX:-c++}" -std="${STANDARD:-c++11}" -Iinclude "${eigen[@]}" -x c++ - -o build/blog/run/main \
        -Lbuild/lib -lcdtree -Wl,-rpath,"$PWD/build/lib"
    (cd build/blog/run && ./main) | grep -E "：$2[0-9.]*%"
}

expect '' '78\.57'
expect 's/"ID3"/"C4.5"/' '([7-9][0-9]|100)'
expect 's/"ID3"/"CART"/' '([7-9][0-9]|100)'
expect 's|myCDTree.buildTree(\(.*\), "ID3")|auto valid = readcsv.getData("../data/ContinuousValid.csv");\
        myCDTree.buildTree(\1, valid.first, valid.second, "ID3")|' '([7-9][0-9]|100)'
