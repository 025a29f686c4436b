"""scikit-learn's three export functions, whose options are the library's styles."""

import os
from pathlib import Path
from typing import Any

from . import _text
from ._base import BaseDecisionTree
from ._model import Model
from ._picture import Picture


def export_text(
    decision_tree: BaseDecisionTree,
    *,
    feature_names: Any = None,
    class_names: Any = None,
    max_depth: int | None = 10,
    spacing: int = 3,
    decimals: int | None = None,
    show_weights: bool = False,
) -> str:
    """The tree as indented text, with the splits down to `max_depth`. Thresholds are exact by default.

    `show_weights` adds each class's training weight to the nodes of a classifier.
    """
    return _text.export(
        _model_of(decision_tree).handle,
        "text",
        feature_names=feature_names,
        class_names=class_names,
        max_depth=None if max_depth is None else _text.checked_count("max_depth", max_depth) + 1,
        spacing=spacing,
        decimals=decimals,
        show_weights=show_weights,
    )


def export_graphviz(
    decision_tree: BaseDecisionTree,
    out_file: Any = None,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    leaves_parallel: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rotate: bool = False,
    rounded: bool = False,
    special_characters: bool = False,
    precision: int | None = None,
    fontname: str = "helvetica",
) -> str | None:
    """The tree in Graphviz's DOT, returned or else written to `out_file`, which is a path or an open file.

    Thresholds are exact by default.
    """
    dot = _text.export(
        _model_of(decision_tree).handle,
        "dot",
        max_depth=max_depth,
        feature_names=feature_names,
        class_names=class_names,
        label=label,
        filled=filled,
        leaves_parallel=leaves_parallel,
        impurity=impurity,
        node_ids=node_ids,
        proportion=proportion,
        rotate=rotate,
        rounded=rounded,
        special_characters=special_characters,
        decimals=precision,
        fontname=fontname,
    )
    if out_file is None:
        return dot
    if isinstance(out_file, str | os.PathLike):
        Path(out_file).write_text(dot, encoding="utf-8")
    else:
        out_file.write(dot)
    return None


def plot_tree(
    decision_tree: BaseDecisionTree,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rounded: bool = False,
    precision: int | None = None,
    ax: Any = None,
    fontsize: float | None = None,
) -> list[Any]:
    """Draws the tree with matplotlib, sized to fill `ax`. Returns the annotation of each node."""
    from ._plot import current_axes, plot

    picture = Picture(
        _model_of(decision_tree),
        max_depth,
        feature_names=feature_names,
        class_names=class_names,
        label=label,
        filled=filled,
        impurity=impurity,
        node_ids=node_ids,
        proportion=proportion,
        decimals=precision,
    )
    return plot(picture, current_axes() if ax is None else ax, fontsize, rounded)


def _model_of(tree: BaseDecisionTree) -> Model:
    if not isinstance(tree, BaseDecisionTree):
        kind = type(tree)
        raise TypeError(f"decision_tree is a {kind.__module__}.{kind.__name__}, not one of cdtree's trees")
    return tree._fitted()
