"""The library's exports and drawings, with their options as C's structs."""

from typing import Any, NamedTuple

import numpy as np

from . import _c
from ._native import ffi, lib


class Drawing(NamedTuple):
    """What a picture shows of one node."""

    label: str
    branches: list[str]
    fill: str


def export(handle: Any, format: str, **options: Any) -> str:
    """The tree in `format`. `options` have the names of the C structs' fields, and None is the default."""
    structs = _Structs(options)
    return _text(lib.cdtree_export_styled, handle, _c.string(format), structs.options, structs.style)


def onnx_bytes(handle: Any, **options: Any) -> bytes:
    structs = _Structs(options)
    return _bytes("uint8_t", lib.cdtree_to_onnx, handle, structs.options)


def drawings(handle: Any, nodes: list[int], branch_counts: list[int], **options: Any) -> list[Drawing]:
    """What the DOT export with these `options` shows of each of `nodes`."""
    structs, fills = _Structs(options), ffi.new("uint8_t[]", 3 * len(nodes))
    arguments = (handle, nodes, len(nodes), structs.options, structs.style, fills)
    texts = iter(_text(lib.cdtree_draw_nodes, *arguments).split("\0"))
    return [
        Drawing(next(texts), [next(texts) for _ in range(count)], _hex(fills, at))
        for at, count in enumerate(branch_counts)
    ]


def bar(handle: Any, node: int) -> list[tuple[float, str]]:
    """The share and the colour of each part of a node's bar of classes."""
    room = _c.result("size_t", lib.cdtree_draw_bar, handle, node, ffi.NULL, ffi.NULL, 0)
    shares, colours = ffi.new("double[]", room), ffi.new("uint8_t[]", 3 * room)
    count = _c.result("size_t", lib.cdtree_draw_bar, handle, node, shares, colours, room)
    return [(shares[at], _hex(colours, at)) for at in range(count)]


def _hex(colours: Any, index: int) -> str:
    return "#" + bytes(colours[3 * index : 3 * index + 3]).hex()


def checked_count(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer) or not 0 <= value < 2**63 - 1:
        raise ValueError(f"{name} is {value!r}; it must be an integer that is not negative")
    return int(value)


def _text(function: Any, *arguments: Any) -> str:
    return _bytes("char", function, *arguments).decode()


def _bytes(kind: str, function: Any, *arguments: Any) -> bytes:
    out = ffi.new(f"{kind} **")
    size = _c.result("size_t", function, *arguments, out)
    return _c.taken(out[0], size, np.uint8).tobytes()


class _Structs:
    """The two structs, valid for as long as this object lives."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = ffi.new("cdtree_export_options *")
        self.style = ffi.new("cdtree_export_style *", {"size": ffi.sizeof("cdtree_export_style")})
        self._kept: list[Any] = []  # A struct does not keep alive what it points to.
        for name, value in options.items():
            if value is not None:
                self._set(name, value)

    def _set(self, name: str, value: Any) -> None:
        if name in ("max_depth", "decimals", "spacing"):
            field = ffi.new("size_t *", checked_count(name, value))
        elif name in ("function_name", "label", "fontname"):
            field = ffi.new("char[]", _c.string(str(value)))
        elif name in ("feature_names", "class_names"):
            if isinstance(value, str):
                raise ValueError(f"{name} is {value!r}; it must be a list of names")
            # To scikit-learn True asks for some name, and here classes always have one.
            if isinstance(value, bool):
                return
            strings = _c.Strings(map(str, value))
            self._kept.append(strings)
            setattr(self.options, f"{name[:-1]}_count", strings.count)
            field = strings.array
        else:
            field = 1 if value else -1
        self._kept.append(field)
        setattr(self.options if hasattr(self.options, name) else self.style, name, field)
