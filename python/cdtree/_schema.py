"""The names and kinds of columns, and the names of classes, to and from the library's schema."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from . import _c
from ._native import ffi, lib
from ._objects import text_of


class Column(NamedTuple):
    """One column of a built tree."""

    name: str
    kind: str
    # How many of its codes have names.
    categories: int


def new(count: int = 0, target: str = "", class_names: Sequence[str] = (), label_type: str = "") -> Any:
    """A schema of `count` unnamed numeric columns."""
    schema, names = _owned(lib.cdtree_schema_new, count), _c.Strings(class_names)
    _c.check(lib.cdtree_schema_set_target(schema, _c.string(target), names.array, names.count))
    _c.check(lib.cdtree_schema_set_string(schema, b"label_type", _c.string(label_type)))
    return schema


def set_columns(schema: Any, names: Sequence[str] | None, declared: Mapping[int, Any]) -> None:
    """`declared` has the categorical columns, each with its levels or None."""
    for index in range(len(names)) if names else declared:
        name, levels = _c.string(names[index] if names else ""), declared.get(index)
        if levels is None:
            _c.check(lib.cdtree_schema_set_column(schema, index, name, index in declared, ffi.NULL, 0))
            continue
        if isinstance(levels, str | set):
            raise ValueError(f"the levels of column {index} are {levels!r}; list them from the lowest up")
        texts = _c.Strings(map(text_of, levels))
        _c.check(lib.cdtree_schema_set_column(schema, index, name, 1, texts.array, texts.count))
        _c.check(lib.cdtree_schema_set_kind(schema, index, b"ordered"))


def columns(tree: Any) -> list[Column]:
    """The columns of a built `tree`."""
    with _owned(lib.cdtree_get_schema, tree) as schema:
        column, kind, described = ffi.new("cdtree_column *"), ffi.new("cdtree_text *"), []
        for index in range(_c.result("cdtree_schema_info", lib.cdtree_schema_get_info, schema).cols):
            _c.check(
                lib.cdtree_schema_get_column(schema, index, column)
                or lib.cdtree_schema_get_kind(schema, index, kind)
            )
            described.append(Column(_c.text(column.name), _c.text(kind), column.categories))
        return described


def kinds(tree: Any) -> list[str]:
    return [column.kind for column in columns(tree)]


def names(tree: Any) -> list[str]:
    return [column.name for column in columns(tree)]


def categories(tree: Any, indices: Iterable[int]) -> dict[int, list[str]]:
    """The names of the codes of these columns of a built `tree`."""
    with _owned(lib.cdtree_get_schema, tree) as schema:
        counts = {
            i: _c.result("cdtree_column", lib.cdtree_schema_get_column, schema, i).categories for i in indices
        }
        return {i: _texts(count, lib.cdtree_schema_get_categories, schema, i) for i, count in counts.items()}


def booleans(tree: Any) -> set[int]:
    """The columns of a built `tree` whose codes 0 and 1 are False and True."""
    pairs = (index for index, column in enumerate(columns(tree)) if column[1:] == ("categorical", 2))
    return {index for index, pair in categories(tree, pairs).items() if pair == ["False", "True"]}


def labels(tree: Any) -> tuple[list[str], str]:
    """The class names of a built `tree`, and the type of its labels."""
    with _owned(lib.cdtree_get_schema, tree) as schema:
        count = _c.result("cdtree_schema_info", lib.cdtree_schema_get_info, schema).class_names
        label_type = _c.text(_c.result("cdtree_text", lib.cdtree_schema_get_string, schema, b"label_type"))
        return _texts(count, lib.cdtree_schema_get_class_names, schema), label_type


def _owned(function: Any, *arguments: Any) -> Any:
    return ffi.gc(_c.result("cdtree_schema *", function, *arguments), lib.cdtree_schema_free)


def _texts(count: int, function: Any, *arguments: Any) -> list[str]:
    texts = ffi.new("cdtree_text[]", count)
    _c.check(function(*arguments, texts, count))
    return [_c.text(text) for text in texts]
