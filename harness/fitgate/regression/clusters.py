"""Counting clusters and summing within them."""

from collections.abc import Iterable

import numpy as np

from fitgate.core.design import Design
from fitgate.regression.model import Model
from fitgate_base.arrays import Floats, Ints
from fitgate_base.errors import InputError

_FEWEST_FOR_MATRICES = 8


def count(model: Model) -> Floats:
    """The clusters that hold a row of positive weight."""
    groups, weights = _groups(model.design), model.design.weights
    if weights is not None and weights.size:
        # Move rows of weight zero into the heaviest row's cluster, so that they add no cluster.
        groups = np.broadcast_to(groups, np.broadcast_shapes(groups.shape, weights.shape))
        heaviest_group = np.take_along_axis(groups, weights.argmax(axis=1)[:, None], axis=1)
        groups = np.where(weights > 0, groups, heaviest_group)
    present = np.zeros((len(groups), groups.max(initial=0) + 1), dtype=bool)
    np.put_along_axis(present, groups, True, axis=1)
    return np.asarray(present.sum(axis=1), dtype=float)


def sums(design: Design, chunks: Iterable[tuple[slice, list[Floats], Floats]]) -> Floats:
    """Σ column·residual in each cluster: (replicates, terms, clusters).

    Each chunk has its rows, the columns in parts of (replicates or 1, terms, rows), and residuals.
    """
    groups = _groups(design)
    width = int(groups.max(initial=0)) + 1
    totals: list[Floats] = []
    for rows, parts, residuals in chunks:
        totals = totals or [np.zeros((design.size, part.shape[1], width)) for part in parts]
        for total, columns in zip(totals, parts, strict=True):
            _add_products(total, groups[:, rows], columns, residuals)
    return totals[0] if len(totals) == 1 else np.concatenate(totals, axis=1)


def least_mean_square(model: Model) -> Floats:
    """The mean of w·e² in the cluster where that is smallest."""
    groups, residuals = _groups(model.design), model.weighted_residuals
    counted = (
        np.ones((1, model.design.n)) if model.design.weights is None else model.design.weights > 0
    )
    values = np.stack(np.broadcast_arrays(residuals**2, counted), axis=1)
    totals = np.zeros((len(values), 2, int(groups.max(initial=0)) + 1))
    _add(totals, groups, values)
    return np.asarray(np.fmin.reduce(totals[:, 0] / totals[:, 1], axis=1))


def _add_products(totals: Floats, codes: Ints, columns: Floats, residuals: Floats) -> None:
    size, terms, n = len(residuals), *columns.shape[1:]
    if len(columns) == len(codes) == 1 and min(size, terms) >= _FEWEST_FOR_MATRICES:
        labels, starts, counts, order = _sorted(codes[0])
        if len(labels) * counts.max(initial=0) <= 4 * n:
            # One matrix product for each cluster, whose rows are padded with zeros to one length.
            places = np.arange(counts.max(initial=0))
            rows = order[np.minimum(starts[:, None] + places, n - 1)]
            padded = columns[0].T[rows] * (places < counts[:, None])[:, :, None]
            totals[:, :, labels] += (padded.mT @ residuals.T[rows]).T
            return
    _add(totals, codes, columns * residuals[:, None])


def _sorted(codes: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    order = np.argsort(codes, kind="stable")
    labels, starts, counts = np.unique(codes[order], return_index=True, return_counts=True)
    return labels, starts, counts, order


def _add(totals: Floats, codes: Ints, values: Floats) -> None:
    """Add (replicates, terms, rows) values to their clusters' totals."""
    if len(codes) == 1 and (np.diff(codes) >= 0).all():
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        present = slice(None) if len(starts) == totals.shape[2] else codes[0, starts]
        totals[:, :, present] += np.add.reduceat(values, starts, axis=2)
        return
    size, terms, width = totals.shape
    places = (codes + terms * width * np.arange(size)[:, None]).ravel()
    for term in range(terms):
        np.add.at(totals.reshape(-1)[term * width :], places, values[:, term].ravel())


def _groups(design: Design) -> Ints:
    if design.groups is None:
        raise InputError("cluster standard errors need groups")
    return design.groups
