"""The figures of a `performance` table, with the model as one more key of each cell."""

from collections import defaultdict
from dataclasses import replace

from fitgate_reports.results.records import Figure, Table

FAILED = "failed"


def model_and_measure(figure: Figure) -> tuple[str, str]:
    model, _, measure = figure.expression.rpartition(".")
    return model, measure


def split(table: Table) -> tuple[Table, dict[str, Table]]:
    """The ordinary figures, and a table for each term whose performance is shown.

    A model's rate of failed replicates joins each table that has figures of that model.
    """
    by_term: defaultdict[str, list[Figure]] = defaultdict(list)
    ordinary, failed = [], []
    for figure in table.figures:
        if figure.performance:
            by_term[figure.performance].append(figure)
        elif model_and_measure(figure)[1] == FAILED:
            failed.append(figure)
        else:
            ordinary.append(figure)
    key = "model" if "model" not in table.swept_keys else "fitted model"
    tables, placed = {}, set()
    for term, figures in by_term.items():
        models = {model_and_measure(figure)[0] for figure in figures}
        rates = [rate for rate in failed if model_and_measure(rate)[0] in models]
        placed |= models
        rows = tuple(_by_model(figure, key) for figure in (*figures, *rates))
        tables[term] = Table(f"{table.title}: performance for {term}", rows)
    rates = [rate for rate in failed if ordinary or model_and_measure(rate)[0] not in placed]
    return Table(table.title, (*ordinary, *rates)), tables


def _by_model(figure: Figure, key: str) -> Figure:
    model, measure = model_and_measure(figure)
    cell = {**figure.cell, key: model} if model else figure.cell
    return replace(figure, cell=cell, expression=measure)
