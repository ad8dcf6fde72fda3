"""Heat maps."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from hedgerow.metric import Roles
from hedgerow.plots.style import axes, say, text

MOST_ROWS, MOST_COLUMNS = 12, 8


def class_distances(distances: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Distances between classes, grouped by role, as in `Analysis.class_distances`."""
    ax, values = axes(ax), distances.to_numpy(float)
    apart = values[values > 0]
    wide = len(apart) and apart.max() > 100 * apart.min()
    norm = LogNorm(apart.min(), apart.max(), clip=True) if wide else None
    image = ax.imshow(
        np.maximum(values, apart.min()) if wide else values, "cividis", norm, interpolation="none"
    )
    ax.figure.colorbar(image, ax=ax, label="distance", shrink=0.85)
    roles, starts, sizes = np.unique(distances.index.get_level_values("role"), True, False, True)
    for start in starts[1:]:
        ax.axhline(start - 0.5, color="white", linewidth=0.8)
        ax.axvline(start - 0.5, color="white", linewidth=0.8)
    ax.set_xticks(starts + sizes / 2 - 0.5, roles)
    ax.set_yticks(starts + sizes / 2 - 0.5, roles)
    ax.set(xlabel="classes, by role", ylabel="classes, by role")
    ax.tick_params(length=0)
    if (total := distances.attrs.get("classes", 0)) > len(values):
        say(ax, f"a sample: {len(values)} of {total:,} classes")
    return ax


def cross_table(counts: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A table of counts, such as clusters against labels or roles, shaded by each row's shares."""
    ax = axes(ax)
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    _grid(
        ax,
        shares,
        counts.map(lambda n: f"{n:,}" if n < 10_000 else f"{n / 1000:.0f}k"),
        counts.sum(),
    )
    return ax


def role_profiles(roles: Roles, ax: Axes | None = None) -> Axes:
    """For each role, the mix of hyperedges around its nodes, in per cent."""
    ax, shares = axes(ax), roles.shares.rename_axis(columns="kind of hyperedge, % of the role's")
    _grid(ax, shares, shares.map(lambda share: f"{100 * share:.0f}"), shares.max())
    return ax


def _grid(ax: Axes, shares: pd.DataFrame, cells: pd.DataFrame, importance: pd.Series) -> None:
    columns = np.sort(np.argsort(-importance.to_numpy(), kind="stable")[:MOST_COLUMNS])
    shown = shares.iloc[:MOST_ROWS, columns]
    ax.pcolormesh(shown.to_numpy(float), cmap="Blues", vmin=0, vmax=1, edgecolors="white")
    ax.invert_yaxis()
    for (row, column), share in np.ndenumerate(shown.to_numpy(float)):
        cell = cells.iat[row, columns[column]]
        colour = "white" if share > 0.55 else "#999999" if cell == "0" else "black"
        ax.text(column + 0.5, row + 0.5, cell, ha="center", va="center", color=colour, fontsize=8)
    names = [text(name) for name in shown.columns]
    crowded = max(map(len, names), default=0) * len(names) > 40
    slant: Any = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(np.arange(len(names)) + 0.5, names, fontsize=9, **slant)
    ax.set_yticks(np.arange(len(shown)) + 0.5, [text(name) for name in shown.index], fontsize=9)
    ax.set(xlabel=text(shown.columns.name or "", 40), ylabel=text(shown.index.name or "", 40))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    sides = zip(shown.shape, shares.shape, ("rows", "columns"), strict=True)
    if cut := [f"{some} of {every:,} {side}" for some, every, side in sides if some < every]:
        say(ax, "the largest " + " and ".join(cut))
