"""A scenario's description and its design in a sentence, for the report."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fitgate.simulation.scenario.settings import Model
from fitgate.simulation.scenario.study import Study
from fitgate_reports.results.records import ScenarioSummary
from fitgate_reports.text import counted, setting, shorten

_MOST_LISTED = 8
_LONGEST_VALUE = 120


def summarise(study: Study) -> ScenarioSummary:
    description = " ".join((study.scenario.description or "").split())
    sentence = "; ".join(filter(None, [_data(study), _models(study), _sweep(study)]))
    design = sentence and f"{sentence[0].upper()}{sentence[1:]}."
    return ScenarioSummary(study.name, description, design)


def _data(study: Study) -> str:
    if study.scenario.data is None:
        return ""
    swept = {key for point in study.points for key in point.values}
    given = {**study.scenario.data, **study.scenario.params, **study.overrides}
    settings = {key: value for key, value in _dotted(given) if key not in swept}
    source = settings.pop("path", None) or f"the {settings.get('generator')} generator"
    rows = f"{_value(settings.pop('n'))} rows" if "n" in settings else "data"
    facts = [
        f"{key.removeprefix('columns.')} = {_value(value)}"
        for key, value in settings.items()
        if key != "generator"
    ]
    return f"{rows} from {source}" + (f", with {_listed(facts)}" if facts else "")


def _models(study: Study) -> str:
    scenario = study.scenario
    if not (scenario.model or scenario.models):
        return ""
    models = [_model(name, model) for name, model in scenario.named_models.items()]
    return f"the {'model is' if len(models) == 1 else 'models are'} {_listed(models)}"


def _model(name: str, model: Model) -> str:
    options = {key: value for key, value in vars(model).items() if key in model.model_fields_set}
    formula = options.pop("formula", None)
    facts = [f"{key} {_value(value)}" for key, value in options.items()]
    first, *rest = [*filter(None, [name, formula]), *facts] or ["the default"]
    return f"{first} ({', '.join(rest)})" if rest else first


def _sweep(study: Study) -> str:
    values: dict[str, dict[str, None]] = {}
    for point in study.points:
        for key, value in point.values.items():
            values.setdefault(key, {})[_value(value)] = None
    if len(study.points) < 2:
        return _listed(f"{key} is {_listed(each)}" for key, each in values.items())
    keys = _listed(f"{key} ({_listed(each)})" for key, each in values.items())
    return f"{counted(len(study.points), 'cell')} vary {keys}"


def _dotted(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _value(value: object) -> str:
    """From Python, a setting may be a function."""
    return shorten(" ".join(setting(getattr(value, "__name__", value)).split()), _LONGEST_VALUE)


def _listed(items: Iterable[str]) -> str:
    texts = list(items)
    if len(texts) > _MOST_LISTED:
        texts[_MOST_LISTED - 1 :] = [f"{len(texts) - _MOST_LISTED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
