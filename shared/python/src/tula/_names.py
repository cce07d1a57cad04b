"""Gives temporary files their names, and puts the caller's own names back in what the command answers."""

from __future__ import annotations

import re
from typing import Any

# A column becomes a field of a file. This prefix keeps it from being taken for an id or a text.
FIELD_PREFIX = "column:"
# These keep their names, by which the command knows the unit of resampling.
_UNIT = re.compile("doc|recording|session|meeting|call|conversation|talk|speaker|spk|client", re.IGNORECASE)
_STAND_IN = re.compile(r"(tula-argument-\d+)(?:\.jsonl|\.txt)?(?:, line (\d+))?")


def field(name: str) -> str:
    """Returns the field that holds a column."""
    return name if _UNIT.match(name) else FIELD_PREFIX + name


class Names:
    """What each stand-in name stands for."""

    def __init__(self) -> None:
        self.meanings: dict[str, str] = {}

    def stand_in(self, meaning: str) -> str:
        """Returns a new name, for a temporary file or a system, that is safe in a path and in a flag."""
        name = f"tula-argument-{len(self.meanings)}"
        self.meanings[name] = meaning
        return name

    def restore(self, value: Any) -> Any:
        """Returns a message, or a whole document, in the caller's names. Line 3 of a column's file is its item [2]."""
        if isinstance(value, dict):
            return {key.removeprefix(FIELD_PREFIX): self.restore(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.restore(item) for item in value]
        if isinstance(value, str):
            return _STAND_IN.sub(self._meaning, value.replace(FIELD_PREFIX, ""))
        return value

    def _meaning(self, found: re.Match[str]) -> str:
        name, line = found.groups()
        if name not in self.meanings:
            return found.group()
        return self.meanings[name] + (f"[{int(line) - 1}]" if line else "")
