"""Turns lists, arrays and pandas columns into plain lists, and refuses those that could be misread."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any

from ._errors import TulaError, TulaWarning


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def is_missing(value: object) -> bool:
    """Reports whether a value is None, NaN or pandas.NA."""
    return value is None or (isinstance(value, Real) and value != value) or type(value).__name__ == "NAType"


def to_list(name: str, column: Any) -> list[Any]:
    """Returns a column's items in order."""
    if hasattr(column, "columns") or hasattr(column, "column_names"):
        raise TulaError("bad_format", f"{name} is a table; pass one column, or table.to_numpy() for several")
    for method in ("to_pylist", "tolist"):  # Arrow has the first; NumPy and pandas have the second.
        if hasattr(column, method):
            column = getattr(column, method)()
            break
    if isinstance(column, (str, bytes, Mapping, Set)) or not isinstance(column, Iterable):
        raise TulaError("bad_format", f"{name} has the type {type(column).__name__}; pass a list, in order")
    return list(column)


def to_texts(name: str, column: Any) -> list[list[str] | None]:
    """Returns the texts of each segment, or None where the segment's item is missing."""
    items = to_list(name, column)
    if items and all(isinstance(item, str) and os.path.splitext(item)[1] and os.path.isfile(item) for item in items):
        raise TulaError("bad_format", f"the items of {name} name files, but a list of str is text; use pathlib.Path")
    return [_segment(f"{name}[{i}]", item) for i, item in enumerate(items)]


def _segment(name: str, item: Any) -> list[str] | None:
    if isinstance(item, str):
        return [item]
    if is_missing(item):
        return None
    if isinstance(item, (bytes, Mapping)) or not isinstance(item, Iterable):
        raise TulaError("bad_format", f"{name} has the type {type(item).__name__}; a text must be a str")
    texts = to_list(name, item)
    while texts and is_missing(texts[-1]):  # A table pads its shorter rows.
        texts.pop()
    for text in texts:
        if not isinstance(text, str) and not is_missing(text):
            raise TulaError("bad_format", f"{name} holds the type {type(text).__name__}; decode it to a str first")
    return [text if isinstance(text, str) else "" for text in texts] or None


def check_indexes(columns: Mapping[str, Any]) -> None:
    """Refuses pandas columns whose indexes differ, since they could be paired by label or by position."""
    indexed = [(name, c.index) for name, c in columns.items() if hasattr(getattr(c, "index", None), "equals")]
    for name, index in indexed[1:]:
        first, first_index = indexed[0]
        if len(index) == len(first_index) and not index.equals(first_index):
            raise TulaError(
                "segment_mismatch",
                f"{name} and {first} have different indexes; pair them by label with .reindex({first}.index), "
                "or by position with .tolist()",
            )


def check_present(name: str, rows: list[list[str] | None], cure: str) -> None:
    if None in rows:
        raise TulaError(
            "bad_format",
            f"{name}[{rows.index(None)}] is None, NaN or an empty list; {cure}. "
            "pandas reads an empty cell and the word NA as NaN, unless it is given keep_default_na=False",
        )


def check_length(name: str, rows: list[Any], references: list[Any]) -> None:
    if len(rows) == len(references):
        return
    cure = "give one for each segment"
    if len(rows) > 1 and references and all(len(texts) == len(rows) for texts in references):
        cure = "references[i] holds the references of segment i, so turn sacrebleu's sets into list(zip(*references))"
    raise TulaError("segment_mismatch", f"{name} has {len(rows)} items and references has {len(references)}; {cure}")


def doubt_references(references: list[Any]) -> list[TulaWarning]:
    """Warns of lists of references that may have been meant as sacrebleu takes them."""
    count = len(references)
    if count < 2 or any(len(texts) != count for texts in references):
        return []
    message = (
        f"references is {count} lists of {count} texts, and each list was taken as the references of one segment; "
        "if each is a set for all segments, as in sacrebleu, pass list(zip(*references))"
    )
    return [TulaWarning("ambiguous_references", message)]
