"""The library's ONNX file as the `onnx` package's object."""

from typing import Any

from . import _text

try:
    import onnx
except ImportError as error:
    raise ImportError("to_onnx needs the onnx package, which the extra cdtree[onnx] installs") from error


def model_proto(handle: Any, **names: Any) -> onnx.ModelProto:
    return onnx.load_model_from_string(_text.onnx_bytes(handle, **names))
