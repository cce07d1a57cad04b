"""The shapes of the dicts that score and compare return. The manual's result.md describes each field."""

from typing import Any, Optional, TypedDict


class Problem(TypedDict):
    """An error or a warning."""

    code: str
    message: str


class _Score(TypedDict):
    value: Optional[float]
    higher_is_better: bool
    signature: str


class Score(_Score, total=False):
    """One metric's score. The value is a fraction: a BLEU of 27.3 is 0.273."""

    interval: list[float]
    details: dict[str, Any]
    mean_of_parts: int
    # Only a comparison has these. The first two are None for the baseline.
    delta: Optional[float]
    p_value: Optional[float]
    too_few: bool


class Checks(TypedDict):
    """How many predictions look wrong, for each reason."""

    empty: int
    other_script: int
    copies_source: int
    overlong: int


class _Resampling(TypedDict, total=False):
    resampled_by: str
    units: int


class Group(_Resampling):
    """The scores of the segments that share one value of a field."""

    segments: int
    scores: dict[str, Score]


class Average(TypedDict):
    """The unweighted means over some of the parts."""

    parts: list[str]
    scores: dict[str, Score]


class _SegmentScores(TypedDict):
    system: str
    row: int
    scores: dict[str, Optional[float]]
    counts: dict[str, dict[str, Any]]


class SegmentScores(_SegmentScores, total=False):
    """One segment's own scores. Its row counts from 1 within its part."""

    part: str
    id: str


class _Scores(TypedDict):
    scores: dict[str, Score]
    warnings: list[Problem]


class _Scored(_Scores, total=False):
    groups: dict[str, dict[str, Group]]
    checks: Checks
    rows_changed: dict[str, int]
    rows_excluded: int
    error: Problem


class _Size(_Resampling):
    segments: int
    reference_count: int


class Part(_Scored, _Size, total=False):
    """The result of one part of a benchmark."""

    language: str
    inputs: dict[str, Any]


class _Header(_Size):
    format: int
    version: str
    task: str
    primary: str


class _Document(_Header, total=False):
    benchmark: str
    language: str


class _Result(_Document, _Scored):
    system: str
    status: str
    inputs: dict[str, Any]


class Result(_Result, total=False):
    """What score returns. With parts, `scores` holds the means over all of them."""

    parts: dict[str, Part]
    averages: dict[str, Average]
    missing_parts: list[str]
    segment_scores: list[SegmentScores]


class _Comparison(_Document):
    systems: list[Result]


class Comparison(_Comparison, total=False):
    """What compare returns. The baseline is the first system, and `best` is by the primary score."""

    best: str
    tied_with_best: list[str]
    too_few: bool
