import assert from "node:assert/strict";
import test from "node:test";

import { Tree } from "./tree.js";

test("learns exclusive or", () => {
  const tree = new Tree();
  tree.fit([[0, 0], [0, 1], [1, 0], [1, 1]], [7, -2, -2, 7]);
  assert.deepEqual(tree.predict([[0.1, 0.9], [0.9, 0.9]]), [-2, 7]);
  tree.close();
});

test("throws the library's messages", () => {
  const tree = new Tree();
  assert.throws(() => tree.predict([[1]]), /not built/);
  assert.throws(() => tree.fit([[1]], [0], "C5.0"), /unknown algorithm "C5.0"/);
  tree.close();
  assert.throws(() => tree.predict([[1]]), /tree is NULL/);
});
