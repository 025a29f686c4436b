"""Places the library's drawing of each node on a page, and paints the page with matplotlib or as SVG.

Lengths are in units of the font size, with y running down.
"""

import html
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from . import _text
from ._model import Model
from ._tree import Tree

_LINE_HEIGHT = 1.25
_PADDING = 0.4
_GAP = 0.7
_EDGE_HEIGHT = 2.0
_EDGE_COLOUR = "#666666"
_MAX_POINTS = 14
_NOTEBOOK_PIXELS = 12
_NOTEBOOK_NODES = 40


@dataclass
class Box:
    """One node, under the text of the branch that leads to it."""

    node: int
    depth: int
    label: str
    branch: str
    fill: str
    is_cut: bool
    children: list["Box"] = field(default_factory=list)
    # The middle of the top side.
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return _width(self.label) + 2 * _PADDING

    @property
    def height(self) -> float:
        return _height(self.label) + 2 * _PADDING


def _walk(tree: Tree, max_depth: int | None) -> Iterator[tuple[int, int]]:
    """Each node that is shown, with its depth, in the order of the exports."""
    pending = [(0, 0)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        if depth != max_depth:
            pending.extend((child, depth + 1) for child in reversed(tree.children(node)))


class Picture:
    """Boxes that do not overlap, each parent centred above its children."""

    def __init__(self, model: Model, max_depth: int | None, **options: Any) -> None:
        shown = dict(_walk(model.tree, max_depth))
        counts = [len(model.tree.children(node)) for node in shown]
        drawings = _text.drawings(model.handle, list(shown), counts, max_depth=max_depth, **options)
        self.boxes: list[Box] = []
        leads: dict[int, tuple[list[Box], str]] = {0: ([], "")}
        for (node, depth), (label, branches, fill) in zip(shown.items(), drawings, strict=True):
            siblings, branch = leads.pop(node)
            box = Box(node, depth, label, branch, fill, bool(branches) and depth == max_depth)
            siblings.append(box)
            self.boxes.append(box)
            for child, text in zip(model.tree.children(node), branches, strict=True):
                leads[child] = (box.children, text)
        self.width, self.height = self._place_across(), self._place_down()

    def plot(self, ax: Any, fontsize: float | None, rounded: bool) -> list[Any]:
        """Draws on matplotlib's `ax`, and returns the annotation of each node."""
        from matplotlib.text import OffsetFrom

        ax.clear()
        ax.set_axis_off()
        ax.set(xlim=(0, self.width), ylim=(self.height, 0))
        points = ax.get_window_extent().size * 72 / ax.figure.dpi
        size = fontsize or max(1, min(points[0] / self.width, points[1] / self.height, _MAX_POINTS))
        style = {"fontsize": size, "ha": "center", "parse_math": False, "annotation_clip": False}
        line = {"edgecolor": _EDGE_COLOUR, "linewidth": size / 12}
        edge = line | {"arrowstyle": "-", "relpos": (0.5, 1), "shrinkA": size / 4, "shrinkB": 0}
        shape = f"{'round' if rounded else 'square'},pad={_PADDING}"
        drawn = {}
        for box in self.boxes:
            frame = line | {
                "boxstyle": shape,
                "facecolor": box.fill,
                "linestyle": "--" if box.is_cut else "-",
            }
            top = (box.x, box.y + _PADDING)
            drawn[box.node] = ax.annotate(box.label, top, va="top", bbox=frame, color="k", zorder=4, **style)
        # Edges hang on the boxes, not on the axes, so they stay attached when the figure is laid out again.
        for box in self.boxes:
            for child in box.children:
                ends = {"xycoords": drawn[box.node], "textcoords": OffsetFrom(drawn[child.node], (0.5, 1))}
                gap = (0, 1.5 * _PADDING * size)
                ax.annotate(child.branch, (0.5, 0), gap, va="bottom", arrowprops=edge, **ends, **style)
        return list(drawn.values())

    def svg(self) -> str:
        parts = []
        for box in self.boxes:
            for child in box.children:
                start, end = box.y + box.height, child.y - _height(child.branch) - _PADDING
                parts.append(f'<path d="M{box.x:.2f} {start:.2f}L{child.x:.2f} {end:.2f}"/>')
            dashes = ' stroke-dasharray="0.3"' if box.is_cut else ""
            parts.append(
                f'<rect x="{box.x - box.width / 2:.2f}" y="{box.y:.2f}" width="{box.width:.2f}" '
                f'height="{box.height:.2f}" rx="0.3" fill="{box.fill}"{dashes}/>'
            )
            parts += _svg_lines(box.label, box.x, box.y + _PADDING)
            parts += _svg_lines(box.branch, box.x, box.y - _height(box.branch) - _PADDING / 2)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width:.2f} {self.height:.2f}" '
            f'width="{self.width * _NOTEBOOK_PIXELS:.0f}" height="{self.height * _NOTEBOOK_PIXELS:.0f}" '
            f'style="background:white;max-width:none" stroke="{_EDGE_COLOUR}" stroke-width="0.08" '
            f'font-family="sans-serif" font-size="1" text-anchor="middle">{"".join(parts)}</svg>'
        )

    def _place_across(self) -> float:
        """Pushes each subtree as near its left siblings as their outlines allow. Returns the total width."""
        outlines: dict[int, list[tuple[float, float]]] = {}  # The left and right ends of each level.
        for box in reversed(self.boxes):
            below: list[tuple[float, float]] = []
            for child in box.children:
                outline = outlines.pop(child.node)
                shared = list(zip(below, outline, strict=False))
                child.x = max((right - left for (_, right), (left, _) in shared), default=0)
                below[: len(shared)] = [(left, right + child.x) for (left, _), (_, right) in shared]
                below += [(left + child.x, right + child.x) for left, right in outline[len(shared) :]]
            middle = box.children[-1].x / 2 if box.children else 0
            for child in box.children:
                child.x -= middle
            half = (max(box.width, _width(box.branch)) + _GAP) / 2
            outlines[box.node] = [(-half, half), *((left - middle, right - middle) for left, right in below)]
        lefts, rights = zip(*outlines[0], strict=True)
        self.boxes[0].x = -min(lefts)
        for box in self.boxes:
            for child in box.children:
                child.x += box.x
        return max(rights) - min(lefts)

    def _place_down(self) -> float:
        """Lines up the boxes of each depth. Returns the total height."""
        steps = [0.0] * (max(box.depth for box in self.boxes) + 1)
        for box in self.boxes:
            below = max((_EDGE_HEIGHT + _height(child.branch) for child in box.children), default=_GAP)
            steps[box.depth] = max(steps[box.depth], box.height + below)
        tops = list(accumulate(steps, initial=_GAP))
        for box in self.boxes:
            box.y = tops[box.depth]
        return tops[-1]


def as_html(model: Model, title: str) -> str:
    """As many whole levels as can be taken in at a glance, for a notebook."""
    tree, level, shown, depth = model.tree, [0], 1, 0
    while level and shown + (more := sum(len(tree.children(node)) for node in level)) <= _NOTEBOOK_NODES:
        level, shown, depth = (
            [child for node in level for child in tree.children(node)],
            shown + more,
            depth + 1,
        )
    picture = Picture(model, depth)
    cut = f"; shown to depth {depth}" if depth < tree.max_depth else ""
    return (
        f"<div><pre>{html.escape(title)}</pre><p>leaves: {tree.n_leaves}; depth: {tree.max_depth}{cut}</p>"
        f'<div style="overflow-x:auto">{picture.svg()}</div></div>'
    )


def _width(text: str) -> float:
    def of(character: str) -> float:
        is_wide = character in "MWmw%@" or unicodedata.east_asian_width(character) in "WF"
        return 1 if is_wide else 0.72 if character.isupper() or character in "<=>" else 0.6

    return max(sum(map(of, line)) for line in text.split("\n"))


def _height(text: str) -> float:
    return _LINE_HEIGHT * (text.count("\n") + 1)


def _svg_lines(text: str, x: float, top: float) -> list[str]:
    return [
        f'<text x="{x:.2f}" y="{top + 1 + index * _LINE_HEIGHT:.2f}" stroke="none">{html.escape(line)}</text>'
        for index, line in enumerate(text.split("\n"))
        if line
    ]
