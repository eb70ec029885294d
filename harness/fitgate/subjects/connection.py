"""A running program that reads one JSON object a line, and replies with one."""

import json
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from fitgate.core.call import Call
from fitgate.subjects.adapter import Malformed, Reported
from fitgate.subjects.subject import FailureMode
from fitgate_base.errors import InputError
from fitgate_base.process.commands import runnable
from fitgate_base.process.worker import describe_exit, own_folder

BRIDGE = str(Path(__file__).with_name("bridge.R"))

_ESTIMATOR_BRIDGE = str(Path(__file__).parent / "estimators" / "estimator.R")
_BRIDGE_REPLY = b"fitgate-reply:"
"""Begins each reply of the bridge. A user's .Rprofile or compiled code may print other lines."""
_MOST_REPLY_BYTES = 200_000_000
_POLL_SECONDS = 0.05


def r_command(script: Path, name: str, call: Call) -> list[str]:
    """The command that serves the R function `name` over the protocol."""
    if (rscript := shutil.which("Rscript")) is None:
        raise InputError("R subjects need R, and there is no Rscript on the PATH")
    positional = (*call.arguments, *(param.name for param in call.required))
    keywords = [keyword for keyword in call.keywords if keyword not in positional]
    signature = call.returns, ",".join(positional), ",".join(keywords) or ","
    return [rscript, BRIDGE, str(script), name, *signature, _ESTIMATOR_BRIDGE]


class Connection:
    """`greeting` is a complete request, so a program that knows nothing of greetings replies."""

    def __init__(self, command: Sequence[str], folder: Path, greeting: Mapping[str, Any]) -> None:
        self.is_r = BRIDGE in command
        self._command, self._folder, self._greeting = command, folder, greeting
        self._reader = ThreadPoolExecutor(1)
        self._process: subprocess.Popen[bytes] | None = None
        declared = self._start().get("abilities")
        self.abilities = [str(name) for name in declared] if isinstance(declared, list) else []

    def exchange(
        self, message: Mapping[str, Any], meanwhile: Callable[[], object] | None = None
    ) -> dict[str, Any]:
        """The reply. `meanwhile` is called now and then until it comes."""
        if self._process is None:
            self._start()
        self._write(message)
        return self.next_reply(meanwhile)

    def next_reply(self, meanwhile: Callable[[], object] | None = None) -> dict[str, Any]:
        reply = self._read(meanwhile)
        said = reply.pop("warnings", None) or []
        for warning in said if isinstance(said, list) else [said]:
            warnings.warn(str(warning), Warning, stacklevel=1)
        return reply

    def abandon(self) -> None:
        """For when replies are out of step with requests, so that only a new process will do."""
        if self._process:
            self._process.kill()
        self._process = None

    def file(self, name: str) -> Path:
        """An existing file through which to pass binary data."""
        (path := Path(self._files.name, name)).touch()
        return path

    @cached_property
    def _files(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="fitgate-", dir=own_folder())

    def _start(self) -> dict[str, Any]:
        command = runnable(self._command, self._folder)
        # R makes a temporary folder, and cannot remove it when it is killed with the worker.
        scratch = {"TMPDIR": str(own_folder())} if self.is_r and own_folder() else {}
        try:
            self._process = subprocess.Popen(
                command,
                cwd=self._folder,
                env=os.environ | scratch,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            self._write({**self._greeting, "hello": True})
            reply = self._read(None)
        except OSError as error:
            raise InputError(f"cannot start {self._command[0]!r}: {error.strerror}") from None
        except (Reported, Malformed) as error:
            raise InputError(f"at its first request, the program {error}") from None
        if reply.get("fatal"):
            raise InputError(str(reply["fatal"]))
        return reply

    def _write(self, message: Mapping[str, Any]) -> None:
        assert self._process and self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(json.dumps(message, default=str).encode() + b"\n")
            self._process.stdin.flush()

    def _read(self, meanwhile: Callable[[], object] | None) -> dict[str, Any]:
        assert self._process and self._process.stdout
        try:
            return _parsed(self._await_line(self._process.stdout, meanwhile), self._process)
        except BaseException:
            self.abandon()
            raise

    def _await_line(self, output: IO[bytes], meanwhile: Callable[[], object] | None) -> bytes:
        if meanwhile is None:
            return self._read_line(output)
        # In a thread, since Windows cannot wait on a pipe for a limited time.
        line = self._reader.submit(self._read_line, output)
        while not wait([line], _POLL_SECONDS).done:
            meanwhile()
        return line.result()

    def _read_line(self, output: IO[bytes]) -> bytes:
        while (line := output.readline(_MOST_REPLY_BYTES)) and self.is_r:
            if line.startswith(_BRIDGE_REPLY):
                return line.removeprefix(_BRIDGE_REPLY)
            sys.stderr.write(line.decode(errors="replace").lstrip("\r\n"))
        return line


def _parsed(line: bytes, process: subprocess.Popen[bytes]) -> dict[str, Any]:
    if not line:
        raise Reported(f"{describe_exit(process.wait())} without a reply", FailureMode.DIED)
    with suppress(ValueError, RecursionError):
        if isinstance(reply := json.loads(line, parse_int=float), dict):
            return reply
    text = line.decode(errors="replace").strip()
    raise Malformed(f"wrote {text!r:.80}, which is not a JSON object; log to stderr")
