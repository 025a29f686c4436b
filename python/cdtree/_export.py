"""scikit-learn's three export functions: the library's exports, restyled as their options say."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ._base import BaseDecisionTree
from ._model import ExportOptions, Model, checked_count
from ._picture import Picture, walk
from ._tree import Tree

_TEXT_INDENT = re.compile(r"^(\|   )+", re.MULTILINE)
_TEXT_NODE = re.compile(r"\(\S+ rows?(, .*)?\)( \.\.\.)?$", re.MULTILINE)
_DOT_NODE = re.compile(
    r'^  (\d+) \[label="(.*)", fillcolor="(#\w+)"(?:, style="filled,(\w+)")?\];$', re.MULTILINE
)
_DOT_AT_MOST = re.compile(r'^(  (\d+) -> \d+ \[label=" )<=', re.MULTILINE)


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
    model = _model_of(decision_tree)
    depth = None if max_depth is None else checked_count("max_depth", max_depth) + 1
    text = model.export("text", ExportOptions(depth, decimals, feature_names, class_names))
    if show_weights and model.labels is not None:
        weights = (model.tree.class_weights(node) for node, _ in walk(model.tree, depth))
        text = _TEXT_NODE.sub(lambda line: f"{line[0]} weights: [{_listed(next(weights), decimals)}]", text)
    indent = "|" + " " * checked_count("spacing", spacing, least=1)
    return _TEXT_INDENT.sub(lambda found: indent * found[0].count("|"), text)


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
    precision: int | None = 3,
    fontname: str = "helvetica",
) -> str | None:
    """The tree in Graphviz's DOT, returned or else written to `out_file`, which is a path or an open file."""
    model = _model_of(decision_tree)
    details = _Details(model.tree, model.criterion(), label, impurity, node_ids, proportion, precision, "\\n")
    ends = []

    def restyle(found: re.Match[str]) -> str:
        node, text, fill, end = found.groups()
        if end:
            ends.append(node)
        style = "filled" + ",rounded" * bool(rounded) + ",dashed" * (end == "dashed")
        fill = fill if filled else "white"
        return f'  {node} [label="{details.add(int(node), text)}", fillcolor="{fill}", style="{style}"];'

    dot = model.export("dot", ExportOptions(max_depth, precision, feature_names, class_names))
    head, first_node, body = dot.partition("\n  0 [")
    font = re.sub(r'["\\]', r"\\\g<0>", fontname)
    dot = head.replace("Helvetica", f'"{font}"') + _DOT_NODE.sub(restyle, first_node + body).removesuffix(
        "}\n"
    )
    if special_characters:
        columns, categorical = model.tree.feature, model.columns.categorical
        dot = _DOT_AT_MOST.sub(
            lambda edge: edge[0] if columns[int(edge[2])] in categorical else edge[1] + "≤", dot
        )
    if rotate:
        dot += "  rankdir=LR;\n"
    if leaves_parallel:
        dot += f"  {{rank=same; {'; '.join(ends)}}}\n"
    dot += "}\n"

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
    precision: int | None = 3,
    ax: Any = None,
    fontsize: float | None = None,
) -> list[Any]:
    """Draws the tree with matplotlib, sized to fit `ax`. Returns the annotation of each node."""
    model = _model_of(decision_tree)
    details = _Details(model.tree, model.criterion(), label, impurity, node_ids, proportion, precision, "\n")
    options = ExportOptions(max_depth, precision, feature_names, class_names)
    picture = Picture(model, options, max_depth, details.add)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    return picture.plot(ax, fontsize, filled, rounded)


@dataclass(frozen=True)
class _Details:
    """What the options add to the library's label of a node."""

    tree: Tree
    criterion: str
    label: str
    impurity: bool
    node_ids: bool
    proportion: bool
    precision: int | None
    newline: str

    def __post_init__(self) -> None:
        if self.label not in ("all", "root", "none"):
            raise ValueError(f"label is {self.label!r}; it must be 'all', 'root' or 'none'")

    def add(self, node: int, text: str) -> str:
        named = self.label == "all" or (self.label == "root" and node == 0)
        lines = text.split(self.newline)
        if self.proportion:
            rows, total = self.tree.n_node_samples[[node, 0]]
            counts = (f"{rows} row", f"{rows} rows")
            lines = [f"{rows / total:.1%} of rows" if line in counts else line for line in lines]
        if self.node_ids:
            lines.insert(0, "node " * named + f"#{node}")
        if self.impurity:
            lines.append(f"{self.criterion} = " * named + _listed([self.tree.impurity[node]], self.precision))
        return self.newline.join(lines)


def _model_of(tree: BaseDecisionTree) -> Model:
    if not isinstance(tree, BaseDecisionTree):
        kind = type(tree)
        raise TypeError(f"decision_tree is a {kind.__module__}.{kind.__name__}, not one of cdtree's trees")
    return tree._fitted()


def _listed(numbers: Any, decimals: int | None) -> str:
    return ", ".join(np.format_float_positional(number, decimals, trim="-") for number in numbers)
