"""Scores for speech recognition, OCR, translation and transliteration.

    >>> import tula
    >>> result = tula.score(references=["the cat sat"], predictions=["the cat"], task="asr", metrics=["wer"])
    >>> round(result["scores"]["wer"]["value"], 2)
    0.33

This package computes nothing itself. It runs the tula command, which the wheel holds, so its numbers are those of the
command and of the service. The manual is docs/python.md.
"""

from __future__ import annotations

import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Union, cast

from ._columns import is_path, to_list
from ._command import run
from ._errors import TulaError, TulaWarning
from ._inputs import Inputs
from .types import Comparison, Result, Score

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Comparison", "Options", "Result", "Score", "TulaError", "TulaWarning", "compare", "score"]

Task = Literal["asr", "ocr", "translation", "transliteration"]
# A path, or a list, array or column with one item for each segment.
Texts = Union[str, "os.PathLike[str]", Iterable[Any]]


class Options(TypedDict, total=False):
    """The optional keywords of score and compare. Each sets the command's flag of the same meaning."""

    language: str | None
    metrics: str | Iterable[str] | None
    recipe: str | None
    primary: str | None
    sources: Texts | None
    parts: str | Iterable[Any] | None
    averages: Mapping[str, str | Iterable[str]] | None
    by: str | Iterable[str] | Mapping[str, Iterable[Any]] | None
    fields: str | os.PathLike[str] | Mapping[str, Iterable[Any]] | None
    where: str | Iterable[str] | None
    resample_by: str | None
    strip: str | Iterable[str] | None
    extract: str | None
    guard: bool | Literal["on", "off"] | None
    keywords: Texts | None
    uem: str | os.PathLike[str] | None
    cache: bool
    missing: Literal["refuse", "empty"] | None
    equivalents: str | os.PathLike[str] | None
    resamples: int | None
    segments: bool
    format: str | None
    id_field: str | None
    ref_field: str | None
    pred_field: str | None


def score(*, references: Texts | None = None, predictions: Texts, task: Task, **options: Unpack[Options]) -> Result:
    """Scores one system, and returns the result that `tula score --json` prints.

    A str or a Path is a file or a folder. A list, array or pandas column has one item for each segment: a text, or a
    list of that segment's references. Without references, the predictions file must hold them too.

    Options lists the other keywords, such as language and metrics. With segments=True, the result also has
    "segment_scores". Input that cannot be scored raises TulaError, and each warning is issued as a TulaWarning.
    """
    return cast(Result, _call("score", references, {"predictions": predictions}, [None], {"task": task, **options}))


def compare(
    *,
    references: Texts | None = None,
    predictions: Mapping[str, Texts] | Iterable[Texts] | str | os.PathLike[str],
    task: Task,
    **options: Unpack[Options],
) -> Comparison:
    """Scores several systems, tests each against the first, and returns what `tula compare --json` prints.

    predictions is a dict from each system's name to its predictions, a list of systems, or a path that holds
    {system}. The rest is as for score.
    """
    names: list[str | None]
    if isinstance(predictions, Mapping):
        systems = {f"predictions[{name!r}]": system for name, system in predictions.items()}
        names = [str(name) for name in predictions]
    elif is_path(predictions):
        systems, names = {"predictions": predictions}, [None]
    else:
        systems = {f"predictions[{i}]": system for i, system in enumerate(to_list("predictions", predictions))}
        names = [None if is_path(system) else f"system-{i + 1}" for i, system in enumerate(systems.values())]
    return cast(Comparison, _call("compare", references, systems, names, {"task": task, **options}))


def _call(
    command: str, references: Any, systems: Mapping[str, Any], names: list[str | None], options: dict[str, Any]
) -> dict[str, Any]:
    for keyword in options.keys() - Options.__annotations__.keys() - {"task"}:
        raise TypeError(f"{command}() got an unexpected keyword argument {keyword!r}")
    with tempfile.TemporaryDirectory(prefix="tula-") as folder:
        segments_file = os.path.join(folder, "segments.jsonl")
        options["segments"] = segments_file if options.get("segments") else None
        inputs = Inputs(folder, references, systems, options)
        named = [
            path if name is None else f"{inputs.names.stand_in(name)}={path}"
            for name, path in zip(names, inputs.systems)
        ]
        document = run([command, "--json", *inputs.flags(), "--", *named], inputs.names.restore)
        scored = document.get("systems", [document])
        if options["segments"]:
            _add_segments(scored, segments_file, inputs)
    doubts = inputs.warnings
    for system in scored:
        about = f"{system['system']}: " if command == "compare" else ""
        doubts += [TulaWarning(warning["code"], about + warning["message"]) for warning in system["warnings"]]
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=3)
    return document


def _add_segments(systems: list[dict[str, Any]], path: str, inputs: Inputs) -> None:
    """Gives each system its lines of the file, where one system's lines follow another's."""
    with open(path, "rb") as lines:
        for system in systems:
            count = sum(part["segments"] for part in system.get("parts", {"": system}).values())
            segments = [{**json.loads(next(lines)), "system": system["system"]} for _ in range(count)]
            system["segment_scores"] = inputs.in_given_order(segments)
