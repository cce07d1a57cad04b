"""Gives the command its arguments: paths as they are, and columns as JSON Lines in a temporary folder."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from . import _columns as columns
from ._errors import TulaError, TulaWarning
from ._names import Names, field

PART_FIELD = "part"
# A keyword's flag has the same name with dashes, except for these.
_FLAGS = {"language": "lang", "metrics": "metric", "averages": "average", "sources": "src"}


class Inputs:
    """The command's arguments for one call."""

    def __init__(self, folder: str, references: Any, systems: Mapping[str, Any], options: Mapping[str, Any]) -> None:
        self.folder, self.names = folder, Names()
        # The options that are still to become flags. The methods below replace columns with files and fields.
        self.options = {name: value for name, value in options.items() if value is not None}
        self.warnings: list[TulaWarning] = []
        # The references of each segment, unless they are in files.
        self.references: list[Any] | None = None
        # The part of each segment, if parts is a column.
        self.parts: list[str] = []
        self.fields = {**_mapping(options.get("fields")), **_mapping(options.get("by"))}
        named = {name: options.get(name) for name in ("sources", "parts", "keywords")}
        columns.check_indexes({"references": references, **systems, **named, **self.fields})

        paths = _reference_paths(references)
        if paths is None:
            self._add_reference_columns(references)
        else:
            self._add_reference_files(paths)
        self._add_keywords()
        self.systems = [self._system(name, system) for name, system in systems.items()]
        self._add_format([columns.is_path(system) for system in systems.values()])

    def flags(self) -> list[str]:
        """Returns a flag for each value of each option."""
        options = dict(self.options)
        options["averages"] = [f"{k}={v}" for k, globs in options.get("averages", {}).items() for v in as_list(globs)]
        if isinstance(options.get("guard"), bool):
            options["guard"] = "on" if options["guard"] else "off"
        options["no_cache"] = not options.pop("cache", True)
        return [
            f"--{_FLAGS.get(name, name.replace('_', '-'))}={value}"
            for name, values in options.items()
            for value in as_list(values)
        ]

    def in_given_order(self, segments: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Puts segments, which the command lists part by part, back in the order of the columns."""
        if not self.parts or "where" in self.options:
            return segments
        positions: dict[str, list[int]] = {}
        for i, part in enumerate(self.parts):
            positions.setdefault(part, []).append(i)
        return sorted(segments, key=lambda segment: positions[segment["part"]][segment["row"] - 1])

    def _add_reference_files(self, paths: list[Any]) -> None:
        if self.fields or not all(columns.is_path(self.options.get(name, "")) for name in ("sources", "parts")):
            raise TulaError(
                "bad_settings",
                "the references are in files, so give paths for sources and fields, and field names for parts and by",
            )
        self.options["ref"] = [_path("references", path) for path in paths]
        if "sources" in self.options:
            self.options["sources"] = _path("sources", self.options["sources"])

    def _add_reference_columns(self, references: Any) -> None:
        self.references = columns.to_texts("references", references)
        columns.check_present("references", self.references, 'write "" for an empty reference')
        self.warnings += columns.doubt_references(self.references)
        table: dict[str, list[Any]] = {"references": self.references}
        if "sources" in self.options:
            table["src"] = self._values("sources", self.options.pop("sources"))
        if "parts" in self.options:
            table[PART_FIELD] = self.parts = self._values("parts", self.options["parts"])
            self.options["parts"] = PART_FIELD
        keywords = self.options.get("keywords")
        if keywords is not None and not columns.is_path(keywords):
            keywords = self.options["keywords"] = columns.to_list("keywords", keywords)
            if not all(isinstance(word, str) for word in keywords):
                columns.check_length("keywords", keywords, self.references)
                table["keywords"] = [words or [] for words in columns.to_texts("keywords", keywords)]
                del self.options["keywords"]
        self.options["ref"] = self._write_table("references", table)
        if self.fields:
            self._add_field_columns()
        elif "by" in self.options and "fields" not in self.options:
            raise TulaError("bad_settings", 'the references are a list, so give by as {"speaker": speakers}')

    def _add_field_columns(self) -> None:
        if columns.is_path(self.options.get("fields")):
            raise TulaError("bad_settings", "fields is a path, so give by as the names of its fields")
        table = {field(name): self._values(name, column) for name, column in self.fields.items()}
        self.options["fields"] = self._write_table("fields", table)
        for name in ("by", "where", "resample_by"):
            if name in self.options:
                self.options[name] = [self._with_field(value) for value in as_list(self.options[name])]

    def _with_field(self, value: str) -> str:
        """Renames the column that a value such as "domain" or "domain!=news" begins with."""
        name = value if value in self.fields else re.split("!?=", value)[0]
        return field(name) + value[len(name) :] if name in self.fields else value

    def _values(self, name: str, column: Any) -> list[str]:
        values = columns.to_list(name, column)
        columns.check_length(name, values, self.references or [])
        return ["" if columns.is_missing(value) else str(value).strip() for value in values]

    def _add_keywords(self) -> None:
        keywords = self.options.get("keywords", "")
        if columns.is_path(keywords):
            return
        words = columns.to_list("keywords", keywords)
        if not all(isinstance(word, str) for word in words):
            raise TulaError("bad_settings", "the references are in files, so give keywords as one list of words")
        self.options["keywords"] = self._write("keywords", ".txt", (" ".join(word.split()) for word in words))

    def _system(self, name: str, system: Any) -> str:
        if columns.is_path(system):
            return _path(name, system)
        rows = columns.to_texts(name, system)
        if self.references is not None:
            columns.check_length(name, rows, self.references)
        if self.options.get("missing") != "empty":
            columns.check_present(name, rows, 'pass missing="empty" to score it as an empty text')
        if self.options["task"] != "transliteration" and any(texts and len(texts) > 1 for texts in rows):
            raise TulaError(
                "bad_format",
                f"{name} holds lists, and only transliteration takes ranked candidates; "
                'pass the best one, or " ".join(tokens) if they are tokens',
            )
        return self._write_table(name, {"predictions": rows})

    def _add_format(self, in_files: list[bool]) -> None:
        """Applies the format option to the user's files alone. The temporary ones are always JSON Lines."""
        given = self.options.get("format")
        if not given:
            return
        if any(in_files) and not all(in_files):
            raise TulaError("bad_settings", "with format, give every system as a path, or every system as a list")
        if self.references is not None or not all(in_files):
            first, second = given.split(",", 1) if "," in given else (given, given)
            given = f"{first if self.references is None else 'jsonl'},{second if all(in_files) else 'jsonl'}"
        self.options["format"] = given

    def _write_table(self, argument: str, table: Mapping[str, list[Any]]) -> str:
        rows = (dict(zip(table, row)) for row in zip(*table.values()))
        return self._write(argument, ".jsonl", (json.dumps(row, ensure_ascii=False) for row in rows))

    def _write(self, argument: str, extension: str, lines: Iterable[str]) -> str:
        path = os.path.join(self.folder, self.names.stand_in(argument) + extension)
        # Half a surrogate pair is written as an escape, which the command refuses as bad_encoding.
        with open(path, "w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines(line + "\n" for line in lines)
        return path


def as_list(value: Any) -> list[Any]:
    """Lets an option that takes several values be given one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _reference_paths(references: Any) -> list[Any] | None:
    """Returns the files of the references, or None if they are texts."""
    if references is None:
        return []
    if columns.is_path(references):
        return [references]
    if isinstance(references, (list, tuple)) and references and all(isinstance(r, os.PathLike) for r in references):
        return list(references)
    return None


def _path(name: str, value: str | os.PathLike[str]) -> str:
    path = os.fspath(value)
    if not re.search(r"\{(part|system)\}", path) and not any(map(os.path.exists, (path, path.partition("=")[2]))):
        cure = "a str is a path, so put a single text in a list" if isinstance(value, str) else "check the path"
        code = "no_references" if name == "references" else "not_found"
        raise TulaError(code, f"{name}: there is no file {path[:200]!r}; {cure}")
    return "./-" if path == "-" else path  # To the command, "-" is standard input.
