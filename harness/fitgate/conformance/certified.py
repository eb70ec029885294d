"""NIST's StRD problems as probes, and the table of right digits on them."""

from collections.abc import Iterator
from os import PathLike

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Group, Level, Probe
from fitgate.conformance.strd import Problem, certified_digits, read_folder
from fitgate.core.call import Ability
from fitgate.core.kind import Kind
from fitgate.oracle.case import Case, Evaluation
from fitgate_base.errors import InputError
from fitgate_reports.results.records import Figure

TITLE = "right digits on NIST StRD"


def read_problems(folder: str | PathLike[str], kind: Kind) -> dict[Probe, Problem]:
    if not any(probe.group is Group.FITS for probe in kind.probes):
        raise InputError(f"--strd holds least-squares problems, which do not suit --as {kind}")
    problems = [problem for problem in read_folder(folder) if kind.suits(problem.design)]
    if not problems:
        raise InputError(f"none of these problems suits --as {kind}", folder)
    return {_probe(problem): problem for problem in problems}


def figures(problem: Problem, evaluation: Evaluation) -> Iterator[Figure]:
    """The fewest right digits of each certified quantity that the subject returned."""
    for name, certified in problem.certified.items():
        if name in evaluation.answers.values:
            digits = certified_digits(evaluation.answers.values[name][0], certified).min()
            yield Figure({"problem": problem.name}, name, round(float(digits), 1))


def _probe(problem: Problem) -> Probe:
    def cases(factory: CaseFactory) -> Iterator[Case]:
        yield factory.case(problem.design, ("coef", *problem.certified))

    needs = None if problem.design.intercept else Ability.INTERCEPT
    return Probe(f"strd/{problem.name}", Level.EXTREME, cases, needs=needs)
