"""A fitted tree's nodes as read-only arrays, under scikit-learn's names."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from . import _c, _float32, _progress, _schema
from ._native import ffi, lib
from ._table import Columns, Features

Indices = NDArray[np.intp]

_LEAF, _UNDEFINED = -1, -2
# Parts of what cdtree_get_observed gives. Where it knows nothing, both are set.
_SINGLE, _NEEDS_DOUBLES = 2, 4
_FIELDS = {
    **dict.fromkeys(["test", "column", "first_child", "children", "missing_branch"], np.uint32),
    **dict.fromkeys(["threshold", "weight", "impurity"], np.float64),
    "rows": np.uintp,
}
_NODE = np.dtype(
    {
        "names": list(_FIELDS),
        "formats": list(_FIELDS.values()),
        "offsets": [ffi.offsetof("cdtree_node", name) for name in _FIELDS],
        "itemsize": ffi.sizeof("cdtree_node"),
    }
)


def _frozen(values: NDArray[Any], dtype: type) -> NDArray[Any]:
    array: NDArray[Any] = np.array(values, dtype)
    array.flags.writeable = False
    return array


def decision_paths(handle: Any, x: Features) -> Any:
    offsets, visited = np.empty(len(x) + 1, np.uintp), ffi.new("uint32_t **")
    _progress.check(
        lib.cdtree_decision_paths(handle, _c.matrix(x), _c.pointer(offsets), len(offsets), visited)
    )
    nodes = _c.taken(visited[0], offsets[-1], np.uint32)
    shape = len(x), _c.result("cdtree_shape", lib.cdtree_get_shape, handle).nodes
    return csr_matrix((np.ones(len(nodes), np.intp), nodes, offsets), shape)


class Tree:
    """Arrays with one entry for each node. The root is node 0.

    `threshold` is infinite where a split only asks whether a value is missing, 0.5 on a boolean column, and
    NaN where it has categories or intervals. It counts seconds on a column of times, and levels from 0 on an
    ordered one. `export("json")` describes those splits in full.
    """

    def __init__(self, handle: Any, columns: Columns) -> None:
        shape = _c.result("cdtree_shape", lib.cdtree_get_shape, handle)
        c_nodes = ffi.new("cdtree_node[]", shape.nodes)
        _c.check(lib.cdtree_get_nodes(handle, 0, shape.nodes, c_nodes))
        nodes = np.frombuffer(ffi.buffer(c_nodes), _NODE)
        test, is_leaf = nodes["test"], nodes["test"] == lib.CDTREE_LEAF

        kinds = [is_leaf, test == lib.CDTREE_THRESHOLD, test == lib.CDTREE_PRESENT]
        threshold = np.select(kinds, [_UNDEFINED, nodes["threshold"], np.inf], np.nan)
        booleans = list(_schema.booleans(handle))
        # One-hot columns are usually boolean, and scikit-learn sends False left.
        self._left_branch = np.zeros(shape.nodes, np.intp)
        for index in np.flatnonzero(np.isnan(threshold) & np.isin(nodes["column"], booleans)).tolist():
            node = c_nodes[index]
            if node.children == 2 and node.operand_count + node.right_operand_count == 2:
                threshold[index], self._left_branch[index] = 0.5, node.operands[0]

        self._handle, self._columns, self._nodes, self._classes = handle, columns, nodes, shape.classes
        self.node_count: int = shape.nodes
        self.capacity = self.node_count
        self.n_features: int = shape.cols
        self.n_outputs: int = _c.result("size_t", lib.cdtree_get_output_count, handle)
        counts = _c.filled(np.empty(self.n_outputs, np.uintp), lib.cdtree_get_class_counts, handle)
        self.n_classes: Indices = _frozen(counts.clip(1), np.intp)
        self.max_n_classes = int(self.n_classes.max())
        self.n_leaves = int(is_leaf.sum())
        self.max_depth: int = _c.result("size_t", lib.cdtree_get_depth, handle)
        self.feature: Indices = _frozen(
            np.where(is_leaf, _UNDEFINED, nodes["column"].astype(np.intp)), np.intp
        )
        self.threshold: _c.Doubles = _frozen(threshold, float)
        self.impurity: _c.Doubles = _frozen(nodes["impurity"], float)
        self.n_node_samples: Indices = _frozen(nodes["rows"], np.intp)
        self.weighted_n_node_samples: _c.Doubles = _frozen(nodes["weight"], float)

    def children(self, node: int) -> range:
        """The children of `node` in the order of its branches, however many it has."""
        first = int(self._nodes["first_child"][node])
        return range(first, first + int(self._nodes["children"][node]))

    @cached_property
    def children_left(self) -> Indices:
        """The child for `x <= threshold`; -1 at a leaf."""
        return self._child(self._left_branch)

    @cached_property
    def children_right(self) -> Indices:
        """The other child; -1 at a leaf."""
        return self._child(1 - self._left_branch)

    @cached_property
    def missing_go_to_left(self) -> NDArray[np.uint8]:
        """1 where a missing value goes to `children_left`."""
        is_left = self._nodes["missing_branch"] == self._left_branch
        return _frozen(is_left & (self.children_left != _LEAF), np.uint8)

    @cached_property
    def value(self) -> _c.Doubles:
        """Nodes by outputs by classes: each node's probabilities, padded with 0, or its one number."""
        read = lib.cdtree_get_node_probabilities if self._classes else lib.cdtree_get_node_predictions
        cells = _c.filled(
            np.empty((self.node_count, self.n_classes.sum())), read, self._handle, 0, self.node_count
        )
        is_class = np.arange(self.max_n_classes) < self.n_classes[:, None]
        if is_class.all():
            values = cells.reshape(-1, *is_class.shape)
        else:
            values = np.zeros((self.node_count, *is_class.shape))
            values[:, is_class] = cells
        values.flags.writeable = False
        return values

    def apply(self, X: Any) -> Indices:
        """The node where each row ends."""
        x = self._columns.read(X, "Tree")
        nodes = np.empty(len(x), np.uint32)
        return _progress.predicted(nodes, lib.cdtree_apply, self._handle, x).astype(np.intp)

    def predict(self, X: Any) -> _c.Doubles:
        """The `value` of the node where each row ends, with no axis for outputs if there is only one."""
        values = self.value[self.apply(X)]
        return values[:, 0] if self.n_outputs == 1 else values

    def decision_path(self, X: Any) -> Any:
        """A sparse matrix of rows by nodes, with 1 where the row visits the node."""
        return decision_paths(self._handle, self._columns.read(X, "Tree"))

    def compute_node_depths(self) -> NDArray[np.int64]:
        """Each node's depth, counted from 1 at the root."""
        depths = _c.filled(np.empty(self.node_count, np.uint32), lib.cdtree_get_node_depths, self._handle)
        return depths.astype(np.int64) + 1

    def class_weights(self, node: int) -> _c.Doubles:
        """The training weight of each class at a classifier's `node`."""
        return _c.filled(np.empty(self._classes), lib.cdtree_get_node_class_weights, self._handle, node, 1)

    def to_sklearn(self) -> Any:
        """The same nodes as scikit-learn's own `Tree`."""
        from sklearn.tree import _tree

        renamed = {"left_child": "children_left", "right_child": "children_right"}
        nodes = np.zeros(self.node_count, _tree.NODE_DTYPE)
        for field in _tree.NODE_DTYPE.names:
            nodes[field] = getattr(self, renamed.get(field, field))
        nodes["threshold"] = self._sklearn_thresholds()
        tree = _tree.Tree(self.n_features, self.n_classes.copy(), self.n_outputs)
        tree.__setstate__(
            {"max_depth": self.max_depth, "node_count": self.node_count, "nodes": nodes, "values": self.value}
        )
        return tree

    def _sklearn_thresholds(self) -> _c.Doubles:
        thresholds = self.threshold.copy()
        kinds, names = _schema.kinds(self._handle), _schema.names(self._handle)
        observed = _c.filled(np.empty(self.n_features, np.int32), lib.cdtree_get_observed, self._handle)
        for column in np.unique(self.feature[self.feature != _UNDEFINED]).tolist():
            name, kind = f"column {names[column] or column!r}", kinds[column]
            nodes = np.flatnonzero((self.feature == column) & ~np.isinf(thresholds))
            if kind not in ("numeric", "categorical"):
                raise ValueError(
                    f"{name} is of kind {kind!r}, which a scikit-learn tree cannot represent; "
                    "turn it into numbers and fit again"
                )
            if np.isnan(thresholds[nodes]).any():
                raise ValueError(
                    f"{name} is split by categories or intervals, which a scikit-learn tree cannot represent"
                )
            if observed[column] & _SINGLE:
                continue
            if observed[column] & _NEEDS_DOUBLES:
                raise ValueError(
                    f"{name} is split between values that float32 cannot tell apart, and scikit-learn rounds "
                    "X to float32; shift or scale the column, or make it float32, and fit again"
                )
            thresholds[nodes] = _float32.moved(thresholds[nodes])
        return thresholds

    def _child(self, branch: Indices) -> Indices:
        counts = self._nodes["children"]
        if counts.max() > 2:
            raise AttributeError("this tree has splits of more than two branches; use children(node)")
        return _frozen(np.where(counts == 0, _LEAF, self._nodes["first_child"] + branch), np.intp)
