// cdtree from Node.js, with nothing but the shared library and declarations from cdtree.h.
// CDTREE_LIBRARY is the library's path, if the system's loader would not find it.
import koffi from "koffi";

const library = koffi.load(process.env.CDTREE_LIBRARY ?? "libcdtree.so");
koffi.opaque("cdtree_tree");
const lastError = library.func("const char *cdtree_last_error(void)");
const free = library.func("void cdtree_free(cdtree_tree *tree)");
const ROW_MAJOR = 0;

function checked(declaration) {
  const call = library.func(`int ${declaration}`);
  return (...args) => {
    if (call(...args) !== 0) throw new Error(lastError());
  };
}

const create = checked("cdtree_new(int32_t depth, int32_t bins, float gain, _Out_ cdtree_tree **out)");
const build = checked(`cdtree_build_tree(cdtree_tree *tree, const float *x, const int32_t *y,
                                         size_t rows, size_t cols, int32_t layout, const char *algorithm)`);
const predict = checked(`cdtree_predict(const cdtree_tree *tree, const float *x,
                                        size_t rows, size_t cols, int32_t layout, _Out_ int32_t *labels)`);

// C trusts the sizes that it is given, so they are checked here.
function flatten(rows) {
  const cols = rows[0]?.length ?? 0;
  if (rows.some((row) => row.length !== cols)) throw new Error("the rows differ in length");
  return [Float32Array.from(rows.flat()), cols];
}

export class Tree {
  #handle;

  constructor(maxDepth = -1) {
    const out = [null];
    create(maxDepth, 0, 0, out);
    this.#handle = out[0];
  }

  fit(rows, labels, algorithm = "CART") {
    if (labels.length !== rows.length) throw new Error("there must be one label for each row");
    const [x, cols] = flatten(rows);
    build(this.#handle, x, Int32Array.from(labels), rows.length, cols, ROW_MAJOR, algorithm);
  }

  predict(rows) {
    const [x, cols] = flatten(rows);
    const labels = new Int32Array(rows.length);
    predict(this.#handle, x, rows.length, cols, ROW_MAJOR, labels);
    return [...labels];
  }

  close() {
    free(this.#handle);
    this.#handle = null;
  }
}
