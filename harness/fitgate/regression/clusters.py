"""Counting clusters and summing within them."""

from collections.abc import Iterable

import numpy as np

from fitgate.core.design import Design
from fitgate.regression.model import Model
from fitgate_base.arrays import Floats, Ints
from fitgate_base.errors import InputError


def count(model: Model) -> Floats:
    """The clusters that hold a row of positive weight."""
    groups, weights = _groups(model.design), model.design.weights
    if weights is not None and weights.size:
        # Rows that do not count join the cluster of one that does.
        groups = np.broadcast_to(groups, np.broadcast_shapes(groups.shape, weights.shape))
        stand_in = np.take_along_axis(groups, weights.argmax(axis=1)[:, None], axis=1)
        groups = np.where(weights > 0, groups, stand_in)
    present = np.zeros((len(groups), groups.max(initial=0) + 1), dtype=bool)
    np.put_along_axis(present, groups, True, axis=1)
    return np.asarray(present.sum(axis=1), dtype=float)


def sums(design: Design, runs: Iterable[tuple[slice, Floats]]) -> Floats:
    """(replicates, terms, clusters), from runs of (replicates, terms, rows) values."""
    groups = _groups(design)
    width = int(groups.max(initial=0)) + 1
    totals = np.zeros((len(design.terms), design.size, width))
    for rows, values in runs:
        codes = groups[:, rows]
        if len(groups) == 1 and codes.size == design.n and (np.diff(codes) >= 0).all():
            return np.add.reduceat(values, np.flatnonzero(np.diff(codes, prepend=-1)), axis=2)
        codes = (codes + width * np.arange(design.size)[:, None]).ravel()
        for term, total in enumerate(totals):
            np.add.at(total.ravel(), codes, values[:, term].ravel())
    return totals.swapaxes(0, 1)


def _groups(design: Design) -> Ints:
    if design.groups is None:
        raise InputError("cluster standard errors need groups")
    return design.groups
