"""Values depend on the seed and the cell's data settings, and on nothing else."""

import pytest

import fitgate
import subjects

CHECKS = [
    {"expect": "r2", "between": [0, 1]},
    {"expect": "sd(coef.x)", "above": 0},
    {"expect": "median(rmse)", "above": 0},
]


def values(sizes=(20, 30), checks=CHECKS, replicates=150_000, **options):
    scenario = {
        "data": {"generator": "linear"},
        "sweep": {"n": list(sizes)},
        "replicates": replicates,
        "checks": checks,
    }
    return {c.id: (c.value, c.interval) for c in fitgate.run(scenario, **options).checks}


@pytest.mark.parametrize(("subject", "replicates"), [(None, 600_000), (subjects.right, 15_000)])
def test_jobs_change_nothing(subject, replicates):
    alone = values(jobs=1, subject=subject, replicates=replicates)
    assert values(jobs=3, subject=subject, replicates=replicates) == alone


def test_other_cells_and_checks_change_nothing():
    some = values()
    assert some.items() <= values(sizes=(10, 30, 20)).items()
    assert values(checks=CHECKS[1:2]).items() <= some.items()
    assert values(keep="median").items() <= some.items()


def test_seeds_give_independent_runs():
    first, second = values(seed=1), values(seed=2)
    assert all(first[name][0] != second[name][0] for name in first)


def test_a_law_tries_the_same_data_whatever_is_imported(project):
    project.write("numbers_of_mine.py", "LUCKY = [7, 8, -7, -8, 6, 5]")
    script = """
        import sys, fitgate
        sys.argv[1:] and __import__(sys.argv[1])
        odd = lambda X, y: [y[0] * (y.sum() > 20)] * (X.shape[1] + 1)
        seen = fitgate.run({"checks": [{"property": "row-order"}]}, subject=odd)
        print(seen.checks[0].replicates, seen.checks[0].message)
    """
    project.write("laws.py", script)
    plain, other = project.python("laws.py"), project.python("laws.py", "numbers_of_mine")
    assert "order of rows" in plain.stdout
    assert plain.stdout == other.stdout
    assert not (project.folder / ".hypothesis").exists()
