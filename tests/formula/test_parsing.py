"""What formulas mean, and which are refused."""

import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fitgate.formula import Formula
from fitgate_base.data.block import Block
from fitgate_base.data.tables import ColumnRequest
from fitgate_base.errors import InputError


def block_of(*names):
    rng = np.random.default_rng(0)
    return Block(1, {name: rng.uniform(1, 2, (1, 6)) for name in names})


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("y ~ .", "Intercept a b c"),
        ("y~.-b", "Intercept a c"),
        ("y ~ . - 1", "a b c"),
        ("y ~ .^2", "Intercept a b c a:b a:c b:c"),
        ("log(y) ~ . + log (a)", "Intercept a b c log(a)"),
        ("y / a ~ .", "Intercept b c"),
        ("y ~ a:b + c", "Intercept c a:b"),
        ("y ~ a*b*c", "Intercept a b c a:b a:c b:c a:b:c"),
        ("y ~ a + a + b:a + a:b", "Intercept a b:a"),
        ("y ~ I(a^2) + I(a ** 2)", "Intercept I(a^2)"),
        ("y ~ (a + b)^99", "Intercept a b a:b"),
        ("y ~ b + (a - 1)", "b a"),
        ("y ~ 0 + a + 1", "Intercept a"),
        ("y ~ y", "Intercept y"),
        ("y ~\n a +\n b - b", "Intercept a"),
        ("y ~ I(a*pi)", "Intercept I(a*pi)"),
    ],
)
def test_terms(text, terms):
    assert Formula.parse(text).bind(block_of(*"yabc")).terms == tuple(terms.split())


@pytest.mark.parametrize("name", ["Sepal.Length", "pop.15", "größe", "class", "lambda", "X1", "pi"])
@pytest.mark.parametrize("pattern", ["{0} ~ {0} + log({0})", "{0} ~ {0} + log({0}) + 1"])
def test_bare_names(name, pattern):
    block = block_of(name)
    design = Formula.parse(pattern.format(name)).bind(block).design(block)
    assert design.predictors == (name, f"log({name})")
    np.testing.assert_array_equal(design.X[..., 1], np.log(block.columns[name]))


@pytest.mark.parametrize("name", ["a b", "J-D", "w (%)", "a~b", "a+b", "2020", "it's", "a)", "."])
def test_backticked_names(name):
    layout = Formula.parse(f"`{name}` ~ `{name}` * log(`{name}`)").bind(block_of(name))
    assert layout.response == name
    assert layout.predictors == (name, f"log({name})", f"{name}:log({name})")


def test_request_says_how_each_column_is_used():
    formula = Formula.parse("y ~ . - g + log(a) + b + C(g) + I(h == 'u') + I(a*k) - date")
    assert formula.request(numbers=["w"], labels=["school"], params=["k"]) == ColumnRequest(
        names=("y", "g", "a", "b", "h", "date", "w", "school"),
        numbers=("w", "a", "k", "y"),
        labels=("g", "date", "school"),
        optional=("k",),
        everything=True,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "one ~") for text in ["", "y", "~ a", "y ~", "y ~ a ~ b"]),
        ("y ~ a +", "operator"),
        ("y ~ (a", "formula"),
        ("y ~ a b", "backticks"),
        ("body mass ~ a", "backticks"),
        ("y ~ a^2", r"write I\(a\^2\)"),
        ("y ~ 2*a", r"inside I\(\)"),
        ("y ~ 1/a", r"inside I\(\)"),
        ("y ~ a | b", "not supported"),
        ("y ~ lgo(a)", "did you mean 'log'"),
        ("y ~ poly(a, 2)", "write the powers out"),
        ("y ~ log(C(a))", "inside another"),
        ("C(y) ~ a", "must be numbers"),
        ("y ~ I(2)", "uses no column"),
        ("y ~ 0", "nothing to fit"),
        ("y ~ aa", "unknown column 'aa'; did you mean 'a'"),
        ("y ~ . - z", "unknown column 'z'"),
        ("y ~ open('file')", "unknown function"),
        ("y ~ I([a for a in b])", "cannot read"),
        ("y ~ " + "*".join(f"x{j}" for j in range(40)), "at most 2000 terms"),
        ("y ~ (" + "+".join(f"x{j}" for j in range(40)) + ")^9", "at most 2000 terms"),
        ("y ~ " + "(a + " * 200 + "a" + ")" * 200, "nest at most"),
        ("y ~ " + "a + " * 6000 + "a", "at most 20,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        Formula.parse(text).bind(block_of(*"yab"))
    assert "\x1b" not in str(caught.value)


def test_a_long_sum():
    names = [f"x{j}" for j in range(1500)]
    layout = Formula.parse(f"y ~ 0 + {' + '.join(names)}").bind(block_of("y", *names))
    assert layout.terms == tuple(names)


def test_plain_and_simple_formulas_do_not_import_formulaic():
    code = (
        "import sys; from fitgate.formula import Formula;"
        "assert Formula.plain('y', ['a', 'b c']) == Formula.parse('y ~ a + `b c`');"
        "sys.exit(bool({'formulaic', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


PIECES = [*"ab.01+-*/:^()`'~|[]{}%,\\ ", "log(", "I(", "C(", "2", "**", " in "]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_any_text_gives_a_design_or_an_input_error(pieces):
    block = block_of(*"yab")
    with suppress(InputError):
        design = Formula.parse("y ~ " + "".join(pieces)).bind(block).design(block)
        assert design.X.shape == (1, 6, len(design.predictors))
