"""A view of a table: some encoded columns, weighted, on their leading axes."""

from dataclasses import dataclass, replace

import numpy as np

from hedgerow.construction.features.axes import principal_axes, project

FEW_AXES = 8
NOISE = 1.2  # An axis with no more than this times the variance of the last is like it.


@dataclass(frozen=True, eq=False)
class View:
    """A linear map. With no `axes` the columns stay as they are, and so do their missing cells."""

    mean: np.ndarray
    weights: np.ndarray
    axes: np.ndarray
    variances: np.ndarray

    @classmethod
    def fit(cls, coordinates: np.ndarray, weights: np.ndarray, axes: int | None) -> "View":
        """On so many leading axes, or for None on the columns themselves."""
        weights, known = weights.astype(np.float32), ~np.isnan(coordinates)
        mean = (np.sum(coordinates, 0, float, where=known) / known.sum(axis=0).clip(1)).astype(
            np.float32
        )
        directions, variances = principal_axes(
            np.where(known, coordinates - mean, 0) * weights, axes or 0
        )
        return cls(mean, weights, directions.astype(np.float32), variances)

    def leading(self, most: int) -> "View":
        """At most so many axes, and none of those that are flat noise, which blurs neighbours."""
        variances = self.variances[:most]
        if len(variances) == most < len(self.mean):
            most = max(FEW_AXES, int((variances > NOISE * variances[-1]).sum()))
        return replace(self, axes=self.axes[:, :most], variances=variances[:most])

    def scaled(self, factors: np.ndarray) -> "View":
        """The same map, with each coordinate that it gives multiplied by a factor."""
        if self.axes.size:
            return replace(self, axes=self.axes * factors)
        return replace(self, weights=self.weights * factors)

    def __call__(self, coordinates: np.ndarray) -> np.ndarray:
        centred = (coordinates - self.mean) * self.weights
        return project(centred, self.axes) if self.axes.size else centred
