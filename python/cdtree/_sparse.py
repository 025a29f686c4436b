"""SciPy's sparse matrices and arrays, as the library reads them."""

from typing import Any

import numpy as np

from . import _c
from ._native import ffi, lib

_INDEX_TYPES = {4: lib.CDTREE_INT32, 8: lib.CDTREE_INT64}


class Sparse:
    """A checked view of the arrays of a CSR or CSC matrix, with `values` as floats. It keeps them alive."""

    def __init__(self, X: Any, values: _c.Matrix) -> None:
        is_narrow = X.indptr.dtype == X.indices.dtype == np.int32
        both = (np.asarray(array, np.int32 if is_narrow else np.int64) for array in (X.indptr, X.indices))
        self._arrays = offsets, indices, values = [_c.contiguous(array) for array in (*both, values)]
        lines = X.shape[X.format == "csc"]
        if offsets.shape != (lines + 1,) or indices.shape != values.shape:
            raise ValueError(
                f"sparse X has {offsets.size} offsets, {indices.size} indices and {values.size} values; "
                f"it needs {lines + 1} offsets, and an index for each value"
            )
        arrays = {
            "size": ffi.sizeof("cdtree_sparse_arrays"),
            "rows": X.shape[0],
            "cols": X.shape[1],
            "by_columns": X.format == "csc",
            "index_type": _INDEX_TYPES[offsets.itemsize],
            "cell_type": _c.CELL_TYPES[values.itemsize],
            "offsets": _c.address(offsets),
            "indices": _c.address(indices),
            "values": _c.address(values),
            "count": values.size,
        }
        handle = _c.result(
            "cdtree_sparse *", lib.cdtree_sparse_new, ffi.new("cdtree_sparse_arrays *", arrays)
        )
        self._handle, self.view = ffi.gc(handle, lib.cdtree_sparse_free), ffi.new("cdtree_matrix *")
        _c.check(lib.cdtree_sparse_get_matrix(handle, self.view))

    def __len__(self) -> int:
        return self.view.rows
