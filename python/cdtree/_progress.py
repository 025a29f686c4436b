"""Ctrl-C and the progress bar.

Python handles a signal only while it runs Python code, so a build calls back now and then. Whatever the
callback raises cancels the build, and is raised again once the C call has returned.
"""

import threading
from typing import Any

from ._c import check
from ._native import ffi, lib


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
_CALLBACK = ffi.callback("cdtree_progress", _report, error=1, onerror=_keep)


def watched(function: Any, tree: Any, *arguments: Any, verbose: bool = False) -> None:
    """Runs a call that learns from data."""
    if verbose or threading.current_thread() is threading.main_thread():
        check(lib.cdtree_set_progress(tree, _CALLBACK, ffi.NULL))
    if verbose:
        from tqdm.auto import tqdm

        _build.bar = tqdm(total=1, desc="cdtree", bar_format="{l_bar}{bar}| {elapsed}<{remaining}")
    try:
        status = function(tree, *arguments)
        if _build.error is not None:
            raise _build.error
        check(status)
    finally:
        bar, _build.bar, _build.error = _build.bar, None, None
        if bar is not None:
            bar.close()
