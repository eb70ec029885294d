"""What is refused in a scenario's YAML before its keys are looked at."""

import pytest

from fitgate.simulation.scenario.document import parse_yaml
from fitgate_base.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "seed: 1\nmodel: {args: {center: no}}",
        "models:\n  a: {args: {scale: [true, Off]}}",
        "models:\n  a: {<<: {args: {center: YES}}}",
        "seed: 1\nmodel: {args: {options: {robust: on}}}",
    ],
)
def test_yes_and_no_are_refused_as_arguments(text):
    with pytest.raises(InputError, match=r"write (true|false), or") as caught:
        parse_yaml(text)
    assert caught.value.line == 2


def test_yes_and_no_are_text_in_quotes_and_elsewhere():
    text = "name: no\nmodels: {args: {groups: on, args: {no: 'no', center: false}}}"
    model = {"groups": "on", "args": {"no": "no", "center": False}}
    assert parse_yaml(text)[0] == {"name": "no", "models": {"args": model}}
