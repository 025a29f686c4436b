"""Ctrl-C and the progress bar.

Python handles a signal only while it runs Python code, so a long call calls back now and then. Whatever the
callback raises cancels the call, and is raised again once it has returned.
"""

import threading
from typing import Any

from numpy.typing import NDArray

from . import _c
from ._native import ffi, lib
from ._table import Features


class _Build(threading.local):
    """The library calls back on the thread that called it."""

    bar: Any = None
    error: BaseException | None = None


_build = _Build()


def _report(share: float, _user_data: Any) -> int:
    if _build.bar is not None:
        _build.bar.update(share - _build.bar.n)
    return 0


def _keep(_kind: Any, error: BaseException, traceback: Any) -> None:
    _build.error = error.with_traceback(traceback)


# One callback serves every build, as cffi advises.
try:
    _CALLBACK = ffi.callback("cdtree_progress", _report, error=1, onerror=_keep)
except MemoryError:
    # Hardened systems deny the writable, executable memory that it needs. Calls then run to their end.
    _CALLBACK = ffi.NULL


def check(status: int) -> None:
    """Like `_c.check`, for a call that may have called back."""
    if status:
        error, _build.error = _build.error, None
        if error is not None:
            raise error
        _c.check(status)


def watch_predictions(tree: Any) -> None:
    """Lets Ctrl-C stop the predictions of `tree`."""
    _c.check(lib.cdtree_set_prediction_progress(tree, _CALLBACK, ffi.NULL))


def watched(function: Any, tree: Any, *arguments: Any, verbose: bool = False) -> None:
    """Runs a call that learns from data."""
    if verbose or threading.current_thread() is threading.main_thread():
        _c.check(lib.cdtree_set_progress(tree, _CALLBACK, ffi.NULL))
    if verbose:
        from tqdm.auto import tqdm

        _build.bar = tqdm(total=1, desc="cdtree", bar_format="{l_bar}{bar}| {elapsed}<{remaining}")
    try:
        check(function(tree, *arguments))
        if not _CALLBACK:
            _report(1.0, None)
    finally:
        bar, _build.bar = _build.bar, None
        if bar is not None:
            bar.close()


def predicted(out: NDArray[Any], function: Any, handle: Any, x: Features) -> NDArray[Any]:
    """`out`, filled by a prediction that Ctrl-C can stop."""
    check(function(handle, _c.matrix(x), _c.pointer(out), out.size))
    return out
