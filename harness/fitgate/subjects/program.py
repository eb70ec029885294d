"""Subjects in other languages: one JSON object a line in, one out."""

import json
import math
import subprocess
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from fitgate.core.call import Returns
from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN
from fitgate.subjects.adapter import Adapter, Interface, Malformed, Reported, Traits
from fitgate.subjects.request import Request, request
from fitgate.subjects.results import read_result
from fitgate.subjects.subject import FailureMode
from fitgate_base.errors import InputError
from fitgate_base.process.worker import describe_exit
from fitgate_base.strict_json import numbers_to_json

_MOST_REPLY_BYTES = 200_000_000

_X = np.array([[[1.0], [2.0], [3.0], [4.0], [5.0]]])
_GREETING = Design(_X, np.array([[1.0, 3, 2, 5, 4]]), ("x",), X_test=_X, predicted=_X[:, :, 0])
"""Complete data, so that a program that knows nothing of greetings still replies."""


class Program(Adapter):
    def __init__(
        self, command: Sequence[str], folder: Path, interface: Interface, args: Mapping[str, Any]
    ) -> None:
        self._command, self._folder, self._args = command, folder, args
        self._process: subprocess.Popen[bytes] | None = None
        self.interface, self.traits = interface, Traits()
        self._start()

    def ask(self, request: Request, wanted: Collection[str]) -> Mapping[str, Any]:
        if self._process is None:
            self._start()
        reply = self._exchange(self._message(request))
        if (error := reply.pop("error", None)) is not None:
            raise Reported(f"raised an error: {error}")
        reply = {name: _numbers(value) for name, value in reply.items()}
        main = self.interface.names[0]
        if self.interface.call.returns is Returns.VALUE and main not in reply and "value" in reply:
            reply[main] = reply.pop("value")
        # Unlike a Python function, a program is sent the new rows.
        predictions = {"predictions": reply["predictions"]} if "predictions" in reply else {}
        return {**read_result(reply, self.interface, request, wanted), **predictions}

    def _start(self) -> None:
        call = self.interface.call
        greeting = _GREETING.with_params(**{param.name: param.default for param in call.params})
        try:
            self._process = subprocess.Popen(
                self._command, cwd=self._folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            reply = self._exchange({**self._message(request(greeting, PLAIN)), "hello": True})
        except OSError as error:
            raise InputError(f"cannot start {self._command[0]!r}: {error.strerror}") from None
        except (Reported, Malformed) as error:
            raise InputError(f"at its first request, the program {error}") from None
        if reply.get("fatal"):
            raise InputError(str(reply["fatal"]))
        declared = reply.get("abilities")
        abilities = [
            name for name in call.keywords if isinstance(declared, list) and name in declared
        ]
        self.traits = Traits(frozenset((*abilities, *(param.name for param in call.required))))

    def _message(self, request: Request) -> dict[str, Any]:
        call = self.interface.call
        fields = dict(zip(call.arguments, request.data(call), strict=True))
        if call.returns is Returns.FIT:
            fields["X_new"] = request.X_test
        fields |= {param.name: request.params[param.name] for param in call.params}
        fields |= {name: request.keyword(name) for name in self.traits.abilities}
        present = {name: value for name, value in fields.items() if value is not None}
        return {"kind": self.interface.kind, "args": self._args, **numbers_to_json(present)}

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
