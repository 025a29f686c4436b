"""Paints a picture with matplotlib."""

from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager, ft2font, rcParams
from matplotlib.patches import Rectangle
from matplotlib.text import OffsetFrom
from matplotlib.transforms import IdentityTransform

from ._picture import BAR_HEIGHT, EDGE_COLOUR, PADDING, Picture

_MAX_POINTS = 32


def current_axes() -> Any:
    """pyplot's current axes. If the figure has none yet, they cover it."""
    from matplotlib import pyplot

    figure = pyplot.gcf()
    if not figure.axes:
        figure.add_subplot(figure.add_gridspec(left=0, bottom=0, right=1, top=1)[0])
    return figure.gca()


def plot(picture: Picture, ax: Any, fontsize: float | None, rounded: bool) -> list[Any]:
    """Fills `ax` with the picture, and returns the annotation of each node."""
    ax.clear()
    ax.set_axis_off()
    width, height = ax.get_window_extent().size * 72 / ax.figure.dpi
    size = fontsize or max(1, min(width / picture.width, height / picture.height, _MAX_POINTS))
    ax.set(xlim=(0, picture.width), ylim=(picture.place_down(height / size), 0))
    characters = frozenset("".join(box.label + box.branch for box in picture.boxes)) - {"\n"}
    style = {"fontsize": size, "fontfamily": _families(characters), "ha": "center", "annotation_clip": False}
    style |= {"parse_math": False, "usetex": False}
    line = {"edgecolor": EDGE_COLOUR, "linewidth": size / 16}
    edge = line | {"arrowstyle": "-", "relpos": (0.5, 1), "shrinkA": size / 4, "shrinkB": 0}
    shape = f"{'round' if rounded else 'square'},pad={PADDING}"
    drawn = {}
    for box in picture.boxes:
        frame = line | {"boxstyle": shape, "facecolor": box.fill, "linestyle": "--" if box.is_cut else "-"}
        top = (box.x, box.y + PADDING)
        drawn[box.node] = ax.annotate(box.label, top, va="top", bbox=frame, color="k", zorder=4, **style)
        for start, share, colour in box.bar_parts():
            ax.add_artist(_BarPart(drawn[box.node], start, share, facecolor=colour, **line))
    # Edges hang on the boxes, not on the axes, so they stay attached when the figure is laid out again.
    for box in picture.boxes:
        foot = (0, -(PADDING + (BAR_HEIGHT if box.bar else 0)) * size)
        for child in box.children:
            ends = {
                "xycoords": OffsetFrom(drawn[box.node], (0.5, 0)),
                "textcoords": OffsetFrom(drawn[child.node], (0.5, 1)),
            }
            ax.annotate(
                child.branch, foot, (0, 1.5 * PADDING * size), va="bottom", arrowprops=edge, **ends, **style
            )
    return list(drawn.values())


class _BarPart(Rectangle):
    """It hangs under the box of an annotation, whose size is known only once that is drawn."""

    def __init__(self, annotation: Any, start: float, share: float, **style: Any) -> None:
        super().__init__(
            (0, 0), 0, 0, transform=IdentityTransform(), clip_on=False, in_layout=False, zorder=5, **style
        )
        self._place = annotation, start, share

    def draw(self, renderer: Any) -> None:
        annotation, start, share = self._place
        box = annotation.get_bbox_patch().get_window_extent(renderer)
        height = renderer.points_to_pixels(BAR_HEIGHT * annotation.get_fontsize())
        self.set_bounds(box.x0 + start * box.width, box.y0 - height, share * box.width, height)
        super().draw(renderer)


def _families(characters: frozenset[str]) -> list[str]:
    """The configured fonts, and after them any of the machine's that have the characters which those lack."""
    families = list(rcParams["font.family"])
    for family in families:
        characters -= _characters_of(font_manager.findfont(font_manager.FontProperties(family=[family])))
    return families + _fallbacks(characters)


@cache
def _fallbacks(characters: frozenset[str]) -> list[str]:
    if not characters:
        return []
    # matplotlib's own list of fonts is a cache, which lacks those installed since it was made.
    has = {path: characters & _characters_of(path) for path in sorted(font_manager.findSystemFonts())}
    families = []
    while has and has[path := max(has, key=lambda path: len(has[path] & characters))] & characters:
        with suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)
            families.append(ft2font.FT2Font(path).family_name)
            characters -= has[path]
        del has[path]
    return families


def _characters_of(path: str) -> set[str]:
    """Empty if matplotlib cannot read the font."""
    with suppress(OSError, RuntimeError):
        return set(map(chr, ft2font.FT2Font(path).get_charmap()))
    return set()
