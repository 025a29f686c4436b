#!/usr/bin/env bash
# Uses cdtree in each supported way, from an empty folder outside the checkout.
set -euo pipefail
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR
checkout=$PWD
cargo=${CARGO:-cargo}
cxx=${CXX:-c++}
version=$(sed -n 's/^#define CDTREE_VERSION "\(.*\)"/\1/p' include/cdtree.h)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work"/{data,user}
cp tests/install/{CMakeLists.txt,main.cpp} "$work/user"
cp cpp_examples/data/iris.csv "$work/data"
expected="0 wrong with cdtree $version"
if [ -e ../shared/seeds/blog_main.cpp ]; then
    cp -f ../shared/seeds/blog_main.cpp "$work/user/main.cpp"
    cp ../shared/data/blog/*.csv "$work/data"
    expected=78.57
else
    echo "Skipped the blog's own program, which is not at hand; using one in its style."
fi

# Runs a program, and checks how many times it needs the shared library.
works() {
    "$1" | grep -F "$expected"
    test "$(readelf -d "$1" | grep -c 'NEEDED.*libcdtree')" = "$2"
}

echo "== make install"
prefix=$work/prefix
make --silent install PREFIX="$prefix" DESTDIR="$work/stage"
test ! -e "$prefix"
mv "$work/stage$prefix" "$prefix"
cd "$work/user"
soname=$(readelf -d "$prefix/lib/libcdtree.so" | sed -n 's/.*SONAME.*\[\(libcdtree\.so\..*\)\]/\1/p')
test "$soname" = libcdtree.so.0.1 # what programs linked against 0.1 ask for
test -f "$prefix/lib/$soname"
declared=$(cc -E -P "$prefix/include/cdtree.h" | grep -o 'cdtree_[a-z_]*(' | tr -d '(' | sort)
diff <(echo "$declared") <(nm -D --defined-only --format=just-symbols "$prefix/lib/libcdtree.so" | sort)

echo "== pkg-config"
flags() { PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config "$@" cdtree; }
test "$(flags --modversion)" = "$version"
# shellcheck disable=SC2046 # one word for each flag
{
    "$cxx" -std=c++11 -c main.cpp $(flags --cflags)
    "$cxx" main.o -o shared $(flags --libs)
    "$cxx" main.o -o static -static $(flags --static --libs)
}
LD_LIBRARY_PATH=$prefix/lib works ./shared 1
works ./static 0

echo "== find_package, after the prefix has moved"
mv "$prefix" "$work/moved here"
configure() { cmake -S . -B "$@" >/dev/null; }
configure found -DCMAKE_PREFIX_PATH="$work/moved here" -DWANTED="${version%.*}"
cmake --build found >/dev/null
works found/usual 1
works found/static 0
configure found -DWANTED=0.1
for unmet in 0.0 99; do
    { configure found -DCMAKE_PREFIX_PATH="$work/moved here" -DWANTED=$unmet 2>&1 || true; } | grep compatible >/dev/null
done

# The rest compile the crate again. They check its packaging and not its speed, so nothing is optimised.
export CARGO_TARGET_DIR=$checkout/build/install-target CARGO_INCREMENTAL=0
export CARGO_PROFILE_{DEV,RELEASE}_OPT_LEVEL=0 CARGO_PROFILE_{DEV,RELEASE}_DEBUG=0 CARGO_PROFILE_RELEASE_LTO=off
git init --quiet --initial-branch=main "$work/source"
git -C "$checkout" --git-dir="$work/source/.git" --work-tree=. add --all
git -C "$work/source" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
    commit --quiet --no-verify --message=Snapshot

echo "== FetchContent"
configure fetched -DREPOSITORY="file://$work/source" -DCDTREE_TARGET_DIR="$CARGO_TARGET_DIR"
CARGO_TERM_QUIET=true cmake --build fetched >/dev/null
works fetched/usual 0
configure fetched -DBUILD_SHARED_LIBS=ON
CARGO_TERM_QUIET=true cmake --build fetched >/dev/null
works fetched/usual 1

echo "== cargo package"
(cd "$checkout" && "$cargo" package --quiet --locked --allow-dirty)

echo "== a git dependency"
"$cargo" new --quiet --vcs none "$work/dependent"
cd "$work/dependent"
echo "cdtree = { git = \"file://$work/source\" }" >>Cargo.toml
cp "$checkout/Cargo.lock" .
cat >src/main.rs <<'EOF'
fn main() -> cdtree::Result<()> {
    let x = cdtree::ndarray::array![[1.0], [2.0], [3.0]];
    let model = cdtree::fit(&cdtree::Dataset::classification(&x, &[5, 5, 9]), &Default::default())?;
    assert_eq!(model.predict_labels(&x)?, [5, 5, 9]);
    Ok(())
}
EOF
"$cargo" run --quiet
echo "Every way to install works."
