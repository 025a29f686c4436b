# Starts an empty folder outside the checkout, with a user's project in it.
set -Eeuo pipefail
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
checkout=$PWD
version=$(sed -n 's/^#define CDTREE_VERSION "\(.*\)"/\1/p' include/cdtree.h)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work"/{data,user}
cp tests/install/{CMakeLists.txt,main.cpp} cpp_examples/plain_c.c "$work/user"
cp cpp_examples/data/iris.csv "$work/data"
expected="0 wrong with cdtree $version"
if [ -e ../shared/seeds/blog_main.cpp ]; then
    cp -f ../shared/seeds/blog_main.cpp "$work/user/main.cpp"
    cp ../shared/data/blog/*.csv "$work/data"
    expected=78.57
else
    echo "Skipped the blog's own program, which is not at hand; using one in its style."
fi
cd "$work/user"

# Runs a program, and checks how many times it needs the shared library.
works() {
    "$1" | grep -F "$expected"
    test "$(readelf -d "$1" | grep -c 'NEEDED.*libcdtree' || true)" = "$2"
}

configure() { cmake -S . -B "$@" >/dev/null; }

# Uses what was installed into $work/prefix.
# shellcheck disable=SC2046 # one word for each flag
use_prefix() {
    local prefix=$work/prefix cxx=${CXX:-c++} soname declared
    soname=$(readelf -d "$prefix/lib/libcdtree.so" | sed -n 's/.*SONAME.*\[\(libcdtree\.so\..*\)\]/\1/p')
    test "$soname" = libcdtree.so.0.1 # what programs linked against 0.1 ask for
    test -f "$prefix/lib/$soname"
    declared=$(cc -E -P "$prefix/include/cdtree.h" | grep -o 'cdtree_[a-z0-9_]*(' | tr -d '(' | sort)
    diff <(echo "$declared") <(nm -D --defined-only --format=just-symbols "$prefix/lib/libcdtree.so" | sort)

    echo "== pkg-config, which finds no other package"
    flags() { PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig pkg-config "$@" cdtree; }
    test "$(flags --modversion)" = "$version"
    cc plain_c.c -o plain_c $(flags --cflags --libs)
    LD_LIBRARY_PATH=$prefix/lib ./plain_c | grep 'metres: 1200'
    "$cxx" -c main.cpp $(flags --cflags)
    "$cxx" main.o -o shared $(flags --libs)
    "$cxx" main.o -o static -static $(flags --static --libs)
    LD_LIBRARY_PATH=$prefix/lib works ./shared 1
    works ./static 0

    echo "== find_package, after the prefix has moved"
    mv "$prefix" "$work/moved 到这里"
    configure found -DCMAKE_PREFIX_PATH="$work/moved 到这里" -DWANTED="${version%.*}"
    cmake --build found >/dev/null
    works found/usual 1
    works found/static 0
    configure found -DWANTED=0.1
    for unmet in 0.0 99; do
        { configure found -DWANTED=$unmet 2>&1 || true; } | grep compatible >/dev/null
    done
}
