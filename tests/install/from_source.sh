#!/usr/bin/env bash
# Uses cdtree in each way that compiles it, in CARGO_TARGET_DIR.
source tests/install/common.sh
cargo=${CARGO:-cargo}
export CARGO_TERM_QUIET=true

# Commits the files of the first folder to a new repository in the second.
snapshot() {
    git init --quiet --initial-branch=main "$2"
    git -C "$1" --git-dir="$2/.git" --work-tree=. add --all
    git -C "$2" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
        commit --quiet --no-verify --message=Snapshot
}

# The next build shows that the package is whole.
echo "== cargo package"
(cd "$checkout" && "$cargo" package --locked --allow-dirty --no-verify)
tar -xf "$CARGO_TARGET_DIR/package/cdtree-$version.crate" -C "$work"
snapshot "$work/cdtree-$version" "$work/package"

echo "== FetchContent"
configure fetched -DREPOSITORY="file://$work/package" -DCDTREE_TARGET_DIR="$CARGO_TARGET_DIR"
cmake --build fetched >/dev/null
works fetched/usual 0
configure fetched -DBUILD_SHARED_LIBS=ON
cmake --build fetched >/dev/null
works fetched/usual 1

echo "== cmake --install"
cmake -S fetched/_deps/cdtree-src -B alone -DCDTREE_TARGET_DIR="$CARGO_TARGET_DIR" >/dev/null
rm "$CARGO_TARGET_DIR/release/libcdtree.a"
cmake --build alone >/dev/null
cmake --install alone --prefix "$work/prefix" >/dev/null
use_prefix

echo "== a git dependency"
snapshot "$checkout" "$work/source"
"$cargo" new --vcs none "$work/dependent"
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
"$cargo" run --release
echo "Every way to build from source works."
