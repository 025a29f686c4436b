# maturin generates this module from the C API.
from typing import Any

ffi: Any
lib: Any
