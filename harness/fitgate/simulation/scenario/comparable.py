"""Refuse to compare two models' scores where missing values give them different rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from fitgate.formula import Layout
from fitgate_base.data.block import Block
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import names_in
from fitgate_base.expressions.syntax import Call, Name, Node

_SCORES = ("r2", "adj_r2", "rmse", "mse", "sse", "mae", "sigma", "deviance", "loglik")


@dataclass(frozen=True, eq=False)
class ModelRows:
    """Which rows of `block` each model uses."""

    layouts: Mapping[str, Layout]
    block: Block

    def require_comparable(self, root: Node) -> None:
        """`root` is an expression as written, whose names are such as `small.r2`."""
        for clause in _clauses(root):
            scores = [name for name in names_in(clause) if self._is_score(name)]
            for first, second in combinations(scores, 2):
                if rows := self._differing(first, second):
                    raise InputError(
                        f"{first} and {second} are scored on different {rows}, since the models "
                        "lack different values; at the top level, write `missing: shared` to fit "
                        "all on the same rows, or `missing: own` to compare them as they are"
                    )

    def _is_score(self, name: Name) -> bool:
        model, quantity = name.path[0], name.path[-1]
        is_score = quantity in _SCORES or quantity.startswith("test_")
        return len(name.path) == 2 and model in self.layouts and is_score

    def _differing(self, first: Name, second: Name) -> str | None:
        one, other = (self.layouts[name.path[0]] for name in (first, second))
        on_test = [name.path[1].startswith("test_") for name in (first, second)]
        block, test = self.block, self.block.test
        if not any(on_test) and (one.training_rows(block) != other.training_rows(block)).any():
            return "rows"
        if all(on_test) and test and (one.test_rows(test) != other.test_rows(test)).any():
            return "test rows"
        return None


def _clauses(node: Node) -> Iterator[Node]:
    """`a.r2 > 0.5 and b.r2 > 0.5` makes two claims, and compares no model with another."""
    if isinstance(node, Call) and node.function in ("and", "or", "not"):
        for argument in node.arguments:
            yield from _clauses(argument)
    else:
        yield node
