"""Runs the command that the wheel holds."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Callable
from typing import Any

from ._errors import TulaError

COMMAND = os.path.join(os.path.dirname(__file__), "bin", "tula.exe" if os.name == "nt" else "tula")

USAGE_ERROR = 2


def run(arguments: list[str], restore: Callable[[Any], Any]) -> dict[str, Any]:
    """Returns the JSON that the command prints, or raises the error that it reports. restore rewrites either."""
    try:
        process = subprocess.run([COMMAND, *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise TulaError("internal", f"cannot run the command: {error}; install the package again with pip") from error
    try:
        document: dict[str, Any] = restore(json.loads(process.stdout))
    except ValueError:
        document = {}
    if process.returncode == 0 and document:
        return document
    for outcome in [document, *document.get("systems", [])]:
        if "error" in outcome:
            raise TulaError(outcome["error"]["code"], outcome["error"]["message"], document)
    message = restore(process.stderr.decode(errors="replace").partition("\n")[0])
    # Go also exits with 2 when it crashes, but then the message does not start with "tula: ".
    if process.returncode == USAGE_ERROR and message.startswith("tula: "):
        raise TulaError("bad_settings", message.removeprefix("tula: "))
    raise TulaError("internal", message.removeprefix("tula: ") or f"the command ended with status {process.returncode}")
