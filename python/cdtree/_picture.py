"""Places the library's drawing of each node on a page, and paints the page as SVG.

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
PADDING = 0.4
BAR_HEIGHT = 0.6
_GAP = 0.7
_EDGE_HEIGHT = 2.0
EDGE_COLOUR = "#666666"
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
    # The share and the colour of each part of the bar, which hangs under the box.
    bar: list[tuple[float, str]]
    children: list["Box"] = field(default_factory=list)
    # The middle of the top side.
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return _width(self.label) + 2 * PADDING

    @property
    def height(self) -> float:
        return _height(self.label) + 2 * PADDING + (BAR_HEIGHT if self.bar else 0)

    def bar_parts(self) -> Iterator[tuple[float, float, str]]:
        """Each part's start and length, as shares of the width, and its colour."""
        starts = accumulate((share for share, _ in self.bar), initial=0.0)
        return ((start, *part) for start, part in zip(starts, self.bar, strict=False))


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
            is_cut = bool(branches) and depth == max_depth
            box = Box(node, depth, label, branch, fill, is_cut, _text.bar(model.handle, node))
            siblings.append(box)
            self.boxes.append(box)
            for child, text in zip(model.tree.children(node), branches, strict=True):
                leads[child] = (box.children, text)
        self.width, self.height = self._place_across(), self.place_down()

    def svg(self) -> str:
        parts = []
        for box in self.boxes:
            for child in box.children:
                start, end = box.y + box.height, child.y - _height(child.branch) - PADDING
                parts.append(f'<path d="M{box.x:.2f} {start:.2f}L{child.x:.2f} {end:.2f}"/>')
            dashes = ' stroke-dasharray="0.3"' if box.is_cut else ""
            parts.append(
                f'<rect x="{box.x - box.width / 2:.2f}" y="{box.y:.2f}" width="{box.width:.2f}" '
                f'height="{box.height:.2f}" fill="{box.fill}"{dashes}/>'
            )
            for start, share, colour in box.bar_parts():
                left, top = box.x + (start - 0.5) * box.width, box.y + box.height - BAR_HEIGHT
                outline = f"M{left:.2f} {top:.2f}h{share * box.width:.2f}v{BAR_HEIGHT}H{left:.2f}z"
                parts.append(f'<path d="{outline}" fill="{colour}"/>')
            parts += _svg_lines(box.label, box.x, box.y + PADDING)
            parts += _svg_lines(box.branch, box.x, box.y - _height(box.branch) - PADDING / 2)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width:.2f} {self.height:.2f}" '
            f'width="{self.width * _NOTEBOOK_PIXELS:.0f}" height="{self.height * _NOTEBOOK_PIXELS:.0f}" '
            f'style="background:white;max-width:none" stroke="{EDGE_COLOUR}" stroke-width="0.08" '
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

    def place_down(self, least: float = 0) -> float:
        """Lines up the boxes of each depth, far enough apart to span `least`. Returns the total height."""
        steps = [0.0] * (max(box.depth for box in self.boxes) + 1)
        for box in self.boxes:
            below = max((_EDGE_HEIGHT + _height(child.branch) for child in box.children), default=_GAP)
            steps[box.depth] = max(steps[box.depth], box.height + below)
        slack = max(0, least - _GAP - sum(steps))
        steps[:-1] = [step + slack / (len(steps) - 1) for step in steps[:-1]]
        tops = list(accumulate(steps, initial=_GAP + (slack / 2 if len(steps) == 1 else 0)))
        for box in self.boxes:
            box.y = tops[box.depth]
        return max(tops[-1], least)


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
