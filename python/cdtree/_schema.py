"""The names of columns, categories and classes, to and from the library's schema."""

from typing import Any

from . import _c
from ._labels import Labels
from ._names import Categories
from ._native import ffi, lib
from ._table import Columns


def write(tree: Any, columns: Columns, labels: Labels | None, target: str) -> None:
    """Has the next build of `tree` keep these names."""
    class_names = [] if labels is None else labels.names()
    if not (columns.names or columns.categorical or class_names or target):
        return
    with _owned(lib.cdtree_schema_new, columns.count) as schema:
        for index in range(columns.count) if columns.names else columns.categorical:
            name = _c.string(columns.names[index] if columns.names else "")
            if index in columns.categorical:
                known = columns.categorical[index]
                names = _c.Strings(known.names if known else ())
                _c.check(lib.cdtree_schema_set_column(schema, index, name, 1, names.array, names.count))
            else:
                _c.check(lib.cdtree_schema_set_column(schema, index, name, 0, ffi.NULL, 0))
        names = _c.Strings(class_names)
        _c.check(lib.cdtree_schema_set_target(schema, _c.string(target), names.array, names.count))
        _c.check(lib.cdtree_set_schema(tree, schema))


def read(tree: Any, codes: _c.Codes) -> tuple[Columns, Labels | None]:
    """The names in a built `tree`, whose labels are `codes`."""
    with _owned(lib.cdtree_get_schema, tree) as schema:
        info = _c.result("cdtree_schema_info", lib.cdtree_schema_get_info, schema)
        names, categorical = [], {}
        for index in range(info.cols):
            column = _c.result("cdtree_column", lib.cdtree_schema_get_column, schema, index)
            names.append(_c.text(column.name))
            if column.categorical:
                known = _texts(column.categories, lib.cdtree_schema_get_categories, schema, index)
                categorical[index] = Categories(known) if known else None
        class_names = _texts(info.class_names, lib.cdtree_schema_get_class_names, schema)
    columns = Columns(info.cols, tuple(names) if any(names) else None, categorical)
    return columns, Labels.from_names(class_names, codes) if len(codes) else None


def _owned(function: Any, *arguments: Any) -> Any:
    return ffi.gc(_c.result("cdtree_schema *", function, *arguments), lib.cdtree_schema_free)


def _texts(count: int, function: Any, *arguments: Any) -> list[str]:
    texts = ffi.new("cdtree_text[]", count)
    _c.check(function(*arguments, texts, count))
    return [_c.text(text) for text in texts]
