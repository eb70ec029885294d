"""Subjects in other languages: one JSON object a line in, one out."""

import json
import math
import subprocess
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from fitgate.core.design import Cov
from fitgate.subjects.adapter import Adapter, Malformed, Question, Reported
from fitgate.subjects.results import read_fit, read_line
from fitgate.subjects.subject import OPTIONS, Ability, FailureMode, Kind
from fitgate_base.errors import InputError
from fitgate_base.process.worker import describe_exit
from fitgate_base.strict_json import numbers_to_json

_MOST_REPLY_BYTES = 200_000_000

_X = np.array([[1.0], [2.0], [3.0], [4.0], [5.0]])
_Y = np.array([1.0, 3.0, 2.0, 5.0, 4.0])
_GREETING = Question(_X, _Y, None, None, _X[:, 0], _X, True, Cov.CLASSICAL, 1, None)
"""A complete question, so that a program that knows nothing of greetings still replies."""


class Program(Adapter):
    def __init__(
        self, command: Sequence[str], folder: Path, kind: Kind, args: Mapping[str, Any]
    ) -> None:
        self._command, self._folder, self._kind, self._args = command, folder, kind, args
        self._process: subprocess.Popen[bytes] | None = None
        self.abilities = frozenset()
        self._start()

    def ask(self, question: Question, wanted: Collection[str]) -> Mapping[str, Any]:
        if self._process is None:
            self._start()
        reply = self._exchange(self._request(question))
        if reply.get("error") is not None:
            raise Reported(f"raised an error: {reply['error']}")
        if self._kind is Kind.LINE:
            return read_line({name: _numbers(value) for name, value in reply.items()})
        reply = {name: _numbers(value) for name, value in reply.items()}
        if self._kind is Kind.OLS:
            reply.pop("error", None)
            return {**read_fit(reply, question, wanted), "predictions": reply.get("predictions")}
        name = self._kind.promise
        if name not in reply and "value" not in reply:
            raise Malformed(f"replied with no {name!r}; it has {list(reply)!r:.120}")
        return {name: reply.get(name, reply.get("value"))}

    def _start(self) -> None:
        try:
            self._process = subprocess.Popen(
                self._command, cwd=self._folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            reply = self._exchange({**self._request(_GREETING), "hello": True})
        except OSError as error:
            raise InputError(f"cannot start {self._command[0]!r}: {error.strerror}") from None
        except (Reported, Malformed) as error:
            raise InputError(f"at its first request, the program {error}") from None
        if reply.get("fatal"):
            raise InputError(str(reply["fatal"]))
        declared = reply.get("abilities")
        if self._kind is Kind.OLS and isinstance(declared, list):
            self.abilities = frozenset(Ability(name) for name in OPTIONS if name in declared)

    def _request(self, question: Question) -> dict[str, Any]:
        if self._kind.is_metric:
            fields = {"y_true": question.y, "y_pred": question.predicted}
        elif self._kind is Kind.LINE:
            fields = {"xs": question.X[:, 0], "ys": question.y}
        else:
            fields = {"X": question.X, "y": question.y, "X_new": question.X_test}
        if self._kind is Kind.KNN:
            fields["k"] = question.k
        fields |= {ability: getattr(question, ability) for ability in self.abilities}
        present = {name: value for name, value in fields.items() if value is not None}
        return {"kind": self._kind, "args": self._args, **numbers_to_json(present)}

    def _exchange(self, request: Mapping[str, Any]) -> dict[str, Any]:
        process = self._process
        assert process and process.stdin and process.stdout
        with suppress(OSError):
            process.stdin.write(json.dumps(request, default=str).encode() + b"\n")
            process.stdin.flush()
        line = process.stdout.readline(_MOST_REPLY_BYTES)
        with suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(line, parse_int=float), dict):
                return reply
        # Replies are now out of step with requests, so only a new process will do.
        self._process = None
        if not line:
            raise Reported(f"{describe_exit(process.wait())} without a reply", FailureMode.DIED)
        process.kill()
        text = line.decode(errors="replace").strip()
        raise Malformed(f"wrote {text!r:.80}, which is not a JSON object; log to stderr")


def _numbers(value: Any) -> Any:
    """JSON has no NaN or infinity, so they come as null or as text."""
    if isinstance(value, list):
        return [item if isinstance(item, float | list) else _numbers(item) for item in value]
    if isinstance(value, str):
        with suppress(ValueError):
            return float(value)
    return math.nan if value is None else value
