"""What all figures share: colours, axes, safe text, and saving."""

import warnings
from collections.abc import Callable
from typing import IO, Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Six of Okabe and Ito's colours and two of Tol's, both made for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933")
MARKERS = "os^D"
GREY = "#b0b0b0"
SIZE = (4.6, 3.3)


def axes(ax: Axes | None) -> Axes:
    """The given axes, or new ones that pyplot will show."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def text(value: Any, most: int = 24) -> str:
    """A user's value as a label: shortened, and never read as mathematics."""
    words = "".join(letter if letter.isprintable() else " " for letter in str(value))
    return (words if len(words) <= most else words[: most - 1] + "…").replace("$", r"\$")


def say(ax: Axes, words: str) -> None:
    """A remark above the figure, such as that it shows a sample."""
    ax.set_title(words, loc="left", fontsize="small", color="#555555")


def save(
    draw: Callable[[Axes], Any], stream: IO[bytes], kind: str, size: tuple[float, float] = SIZE
) -> None:
    """Draw on a new figure and write it as "png", "svg" or "pdf", the same bytes each time."""
    undated: Any = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with rc_context({"svg.hashsalt": "hedgerow"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(size, layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(stream, format=kind, dpi=150, metadata=undated)
