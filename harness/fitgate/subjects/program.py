"""Subjects in other languages, asked for one replicate in JSON or for many in binary."""

import math
import random
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from fitgate.core.call import Ability, Returns
from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.outputs import OUTPUTS
from fitgate.core.windows import WINDOW
from fitgate.subjects.adapter import (
    Adapter,
    Collector,
    Interface,
    Malformed,
    Reported,
    Traits,
    describe_error,
)
from fitgate.subjects.blocks import Records, Run, write_arrays
from fitgate.subjects.connection import Connection
from fitgate.subjects.request import Request, request
from fitgate.subjects.subject import Answers
from fitgate.subjects.windows import asks_for_windows, read_answer
from fitgate_base.process import worker
from fitgate_base.strict_json import numbers_to_json

_X = np.array([[[1.0], [2.0], [3.0], [4.0], [5.0]]])
_GREETING = Design(_X, np.array([[1.0, 3, 2, 5, 4]]), ("x",), X_test=_X, predicted=_X[:, :, 0])
_REPLY_KEYS = {
    Returns.FIT: (),
    Returns.LINE: ("slope", "intercept", "value"),
    Returns.VALUE: ("value",),
}
"""What a reply may hold in place of the kind's first quantity."""


class Program(Adapter):
    def __init__(
        self, command: Sequence[str], folder: Path, interface: Interface, args: Mapping[str, Any]
    ) -> None:
        self.interface, self._args, self._keywords = interface, args, list[str]()
        call = interface.call
        defaults = {p.name: _GREETING.n - 1 if p == WINDOW else p.default for p in call.params}
        greeting = _GREETING.with_params(**defaults)
        self._program = Connection(command, folder, self._message(request(greeting, PLAIN)))
        self._keywords = [name for name in call.keywords if name in self._program.abilities]
        abilities = {*self._keywords, *(param.name for param in call.required)}
        if self._program.is_r:
            # R recycles the shorter of two vectors, where most languages would raise.
            abilities.add(Ability.ANY_LENGTHS)
        self.traits = Traits(frozenset(abilities))

    def ask(self, request: Request, wanted: Collection[str]) -> Mapping[str, Any]:
        reply = self._program.exchange(self._message(request))
        _raise_any_error(reply)
        return self._read({name: _numbers(v) for name, v in reply.items()}, request, wanted)

    def _answer_each(
        self, design: Design, collector: Collector, input_format: InputFormat
    ) -> Answers:
        # The replicates of a block have one shape, and its results are flat.
        is_plain = input_format is PLAIN and design.kept is None
        by_parts = WINDOW.name in design.params or OUTPUTS.name in design.params
        if "blocks" in self._program.abilities and is_plain and not by_parts:
            return self._answer_block(design, collector)
        return super()._answer_each(design, collector, input_format)

    def _answer_block(self, design: Design, collector: Collector) -> Answers:
        first = request(design.take(0, 1), PLAIN)
        keys = _REPLY_KEYS.get(self.interface.call.returns, ())
        names = list(dict.fromkeys((self.interface.names[0], *collector.shapes, *keys)))
        records = Records(self._program.file("output"), names, design.size)
        failure, returned = None, list[str]()
        try:
            returned = self._send_block(design, first, names, records)
        except (Reported, Malformed) as error:
            failure = describe_error(error, records.in_progress)
        for run in records.runs:
            try:
                self._collect(run, returned, first, collector)
            except Malformed as error:
                return Answers(collector.values, describe_error(error, run.start))
        known = (*self.interface.names, *keys)
        unread = tuple(name for name in returned if name not in known)
        return Answers(collector.values, failure, unread=unread)

    def _send_block(
        self, design: Design, first: Request, names: Sequence[str], records: Records
    ) -> list[str]:
        """Fills `records`. Returns every name that the subject gave, asked for or not."""

        def note_progress() -> None:
            before = records.count
            records.read_on()
            if records.count > before:
                worker.starting(records.in_progress)

        worker.starting(0)
        try:
            reply = self._program.exchange(self._block_message(design, first, names), note_progress)
        finally:
            records.read_on()
        _raise_any_error(reply)
        if records.count != design.size:
            raise Malformed(f"wrote {records.count:,} records for a block of {design.size:,}")
        given = reply.get("names")
        return [str(name) for name in given] if isinstance(given, list) else []

    def _collect(
        self, run: Run, returned: Sequence[str], first: Request, collector: Collector
    ) -> None:
        def read(row: Any) -> Mapping[str, Any]:
            reply = dict(run.named(row)) or dict.fromkeys(returned)
            return self._read(reply, first, collector.shapes)

        # Once as it is, so that a message about a wrong shape quotes the subject's own numbers.
        collector.add(run.start, read(run.numbers[0]))
        if len(run.numbers) > 1:
            places = read(np.arange(run.numbers.shape[1], dtype=float))
            collector.add_rows(run.start, places, run.numbers)

    def _read(
        self, reply: dict[str, Any], request: Request, wanted: Collection[str]
    ) -> Mapping[str, Any]:
        main = self.interface.names[0]
        whole = isinstance(reply.get("value"), dict) or asks_for_windows(self.interface, request)
        if whole and main not in reply and "value" in reply:
            return read_answer(reply["value"], self.interface, request, wanted)
        if self.interface.call.returns is Returns.VALUE and main not in reply and "value" in reply:
            reply[main] = reply.pop("value")
        # Unlike a Python function, a program is sent the new rows.
        predictions = {"predictions": reply["predictions"]} if "predictions" in reply else {}
        return {**read_answer(reply, self.interface, request, wanted), **predictions}

    def _fields(self, request: Request) -> dict[str, Any]:
        call = self.interface.call
        fields = dict(zip(call.arguments, request.data(call), strict=True))
        if call.returns is Returns.FIT:
            fields["X_new"] = request.X_test
        fields |= {param.name: request.params.get(param.name) for param in call.params}
        fields |= {name: request.keyword(name) for name in self._keywords}
        return {name: value for name, value in fields.items() if value is not None}

    def _message(self, request: Request) -> dict[str, Any]:
        return self._with_heading(self._fields(request))

    def _block_message(
        self, design: Design, first: Request, names: Sequence[str]
    ) -> dict[str, Any]:
        whole = {n: np.moveaxis(a, 0, -1) for n, a in design.arrays.items() if n in first._fields}
        fields = self._fields(first._replace(**whole))
        arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
        block = {
            "size": design.size,
            "input": str(self._program.file("input")),
            "arrays": write_arrays(self._program.file("input"), arrays),
            "output": str(self._program.file("output")),
            "names": names,
            # The worker has seeded `random` from the data.
            "seed": random.getrandbits(31),
        }
        others = {name: value for name, value in fields.items() if name not in arrays}
        return {**self._with_heading(others), "block": block}

    def _with_heading(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {"kind": self.interface.kind, "args": self._args, **numbers_to_json(fields)}


def _raise_any_error(reply: dict[str, Any]) -> None:
    if (error := reply.pop("error", None)) is not None:
        raise Reported(f"raised an error: {error}", on_purpose=not reply.get("crashed"))


def _numbers(value: Any) -> Any:
    """JSON has no NaN or infinity, so they come as null or as text."""
    if isinstance(value, list):
        return [item if isinstance(item, float | list) else _numbers(item) for item in value]
    if isinstance(value, str):
        with suppress(ValueError):
            return float(value)
    return math.nan if value is None else value
