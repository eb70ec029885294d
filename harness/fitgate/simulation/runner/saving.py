"""--save: a row for each replicate, as CSV or Parquet, written a chunk at a time."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import repeat
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
lazy import pyarrow as pa
lazy from pyarrow import parquet

from fitgate.simulation.checks.check import Claim
from fitgate.simulation.runner.checkpoint import Checkpoint
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError
from fitgate_reports.output.files import check_writable, replacing
from fitgate_reports.text import csv_text, key_columns, printable, setting

_NUMBERS_PER_ROW_GROUP = 500_000


@dataclass(frozen=True)
class _Rows:
    """Some replicates of one cell."""

    labels: list[Any]
    """The scenario's name and the swept values, which they all share."""
    replicates: range
    values: list[Floats]


def require_savable(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse before the run, not after it."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError("--save writes a .csv or a .parquet file", path)
    if path.suffix.lower() == ".parquet" and not find_spec("pyarrow"):
        raise InputError('Parquet needs pyarrow: pip install ".[parquet]" in the checkout', path)
    with _writing(path):
        if path.exists() and not path.is_file():
            raise InputError("--save cannot write here: it is not a file", path)
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError("--save would overwrite this input file; choose another name", path)
        path.parent.mkdir(parents=True, exist_ok=True)
        check_writable(path.parent)


def save_replicates(path: Path, claims: Sequence[Claim], checkpoint: Checkpoint) -> None:
    scenarios = {watch.cell: claim.label.scenario for claim in claims for watch in claim.watches}
    names = list(dict.fromkeys(name for cell in scenarios for name in checkpoint.columns(cell)))
    keys = list(dict.fromkeys(key for cell in scenarios for key in cell.values))
    columns = key_columns(keys, ["scenario", "replicate", *names])
    labels = {"scenario": list(scenarios.values())}
    labels |= {columns[key]: _of_one_type([c.values.get(key) for c in scenarios]) for key in keys}

    def rows() -> Iterator[_Rows]:
        for cell, *shared in zip(scenarios, *labels.values(), strict=True):
            for replicates, values in checkpoint.replicates(cell):
                absent = np.full(len(replicates), np.nan)
                yield _Rows(shared, replicates, [values.get(name, absent) for name in names])

    with _writing(path), replacing(path) as draft:
        _WRITERS[path.suffix.lower()](draft, labels, names, rows())


def _of_one_type(swept: list[Any]) -> list[Any]:
    """Numbers stay numbers if every cell that has the key has a number. Otherwise all are text."""
    given = [value for value in swept if value is not None]
    if all(isinstance(value, bool) for value in given):
        return swept
    convert: Any = setting
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in given):
        convert = int if all(isinstance(v, int) and abs(v) < 2**63 for v in given) else float
    return [None if value is None else convert(value) for value in swept]


def _write_csv(
    path: Path, labels: Mapping[str, list[Any]], names: list[str], chunks: Iterable[_Rows]
) -> None:
    with path.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(csv_text, [*labels, "replicate", *names]))
        for rows in chunks:
            shared = (repeat(csv_text(v) if isinstance(v, str) else v) for v in rows.labels)
            values = (np.where(np.isnan(v), None, v.astype(object)) for v in rows.values)  # type: ignore[call-overload]
            writer.writerows(zip(*shared, rows.replicates, *values, strict=False))


def _write_parquet(
    path: Path, labels: Mapping[str, list[Any]], names: list[str], chunks: Iterable[_Rows]
) -> None:
    def held(value: Any) -> Any:
        return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value

    types = [pa.array(map(held, values)).type for values in labels.values()]
    header = map(printable, [*labels, "replicate", *names])
    schema = pa.schema(zip(header, [*types, pa.int64(), *[pa.float64()] * len(names)], strict=True))

    def batch(rows: _Rows) -> Any:
        size = len(rows.replicates)
        shared = (pa.scalar(held(v), kind) for v, kind in zip(rows.labels, types, strict=True))
        values = (pa.array(column, from_pandas=True) for column in rows.values)
        columns = [*(pa.repeat(v, size) for v in shared), pa.array(rows.replicates), *values]
        return pa.record_batch(columns, schema=schema)

    with parquet.ParquetWriter(path, schema) as writer:
        for group in _row_groups(chunks):
            writer.write_table(pa.Table.from_batches(map(batch, group), schema))


def _row_groups(chunks: Iterable[_Rows]) -> Iterator[list[_Rows]]:
    """A group for each chunk would make the file slow to read."""
    group, numbers = [], 0
    for rows in chunks:
        group.append(rows)
        numbers += len(rows.replicates) * (len(rows.labels) + len(rows.values))
        if numbers > _NUMBERS_PER_ROW_GROUP:
            yield group
            group, numbers = [], 0
    if group:
        yield group


_WRITERS = {".csv": _write_csv, ".parquet": _write_parquet}


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"--save cannot write here: {error.strerror or error}", path) from None
