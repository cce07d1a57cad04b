"""Print what meeteval and pyannote.metrics give for random conversations, as cases for shared/metrics.

    conversations.py > testdata/peers/conversations.jsonl

For a longer search, make more cases and hand them to the same test:

    conversations.py --seed 7 --cases 1000 > /tmp/cases.jsonl
    go test ./shared/metrics -run Peers -peers /tmp/cases.jsonl

Needs the packages in requirements.txt.
"""

import argparse
import json
import logging
from dataclasses import asdict, dataclass
from decimal import Decimal
from importlib import import_module
from random import Random
from typing import Any

# Imported by name, so that the type checker runs without them.
meeteval: Any = import_module("meeteval")
core: Any = import_module("pyannote.core")
diarization: Any = import_module("pyannote.metrics.diarization")

WORDS = ["a", "b", "cat", "window", "हाँ", "नहीं", "गाड़ी"]


@dataclass
class Turn:
    speaker: str
    text: str
    start: float
    end: float
    timed: bool = True


@dataclass
class Recording:
    reference: list[Turn]
    prediction: list[Turn]
    scored: list[dict[str, float]] | None = None


def random_recording(random: Random, overlaps_self: bool) -> Recording:
    """Times are in quarters of a second, so that many fall exactly on the edge of a collar."""

    def words() -> list[str]:
        return random.choices(WORDS, k=random.choice([1, 1, 2, 4, 9]))

    def add(turns: list[Turn], speaker: str, said: list[str], start: float, length: float) -> None:
        if not overlaps_self:
            start = max([start] + [t.end + 0.25 for t in turns if t.speaker == speaker])
        turns.append(Turn(speaker, " ".join(said), start, start + length))

    r = Recording([], [])
    speakers, names, now = "ABCD"[: random.randint(1, 4)], "vwxyz"[: random.randint(1, 5)], 1.0
    for _ in range(random.randint(1, 9)):
        speaker, said, length = random.choice(speakers), words(), random.randint(3, 24) / 4
        add(r.reference, speaker, said, now, length)
        for _ in range(random.choice([0, 1, 1, 1, 2]) if r.prediction else 1):
            name = random.choice([names[speakers.index(speaker) % len(names)]] * 2 + [random.choice(names)])
            heard = [random.choice([word] * 3 + WORDS[:1]) for word in random.choice([said] * 3 + [words()])]
            add(r.prediction, name, heard, now + random.choice([0, 0, -0.5, 1, 6]), length + random.randint(-2, 2) / 4)
        now += random.randint(1, 32) / 4
    random.shuffle(r.reference)
    random.shuffle(r.prediction)
    return r


def seglst(sides: list[list[Turn]]) -> Any:
    def row(n: int, t: Turn) -> dict[str, Any]:
        times = {"start_time": Decimal(t.start), "end_time": Decimal(t.end)}
        return {"session_id": str(n), "speaker": t.speaker, "words": t.text} | times

    return meeteval.io.SegLST([row(n, t) for n, turns in enumerate(sides) for t in turns])


def word_scores(recordings: list[Recording]) -> dict[str, dict[str, float]]:
    sides = seglst([r.reference for r in recordings]), seglst([r.prediction for r in recordings])
    found = {"cpwer": meeteval.wer.cpwer(*sides), "tcpwer": meeteval.wer.tcpwer(*sides, collar=5)}
    found |= {f"tcpwer:collar={c}": meeteval.wer.tcpwer(*sides, collar=Decimal(c)) for c in ("0", "0.5")}
    totals = {spec: meeteval.wer.combine_error_rates(each) for spec, each in found.items()}
    return {
        spec: {"value": t.error_rate, "missed_speakers": t.missed_speaker, "added_speakers": t.falarm_speaker}
        for spec, t in totals.items()
    }


def annotation(turns: list[Turn]) -> Any:
    made = core.Annotation()
    for n, t in enumerate(turns):
        made[core.Segment(t.start, t.end), n] = t.speaker
    return made


def time_scores(recordings: list[Recording]) -> dict[str, dict[str, float]]:
    """Return DER, and the other scores where pyannote's rules are dscore's."""
    metrics = {"der": diarization.DiarizationErrorRate()}
    # With several speakers, pyannote matches them otherwise: after the collar, and for JER as for DER.
    if all(len({t.speaker for t in side}) == 1 for r in recordings for side in (r.reference, r.prediction)):
        metrics["jer"] = diarization.JaccardErrorRate()
        if not any(r.scored for r in recordings):
            metrics["der:collar=0.25"] = diarization.DiarizationErrorRate(collar=0.5)  # its collar is the whole width
    for r in recordings:
        uem = core.Timeline([core.Segment(**span) for span in r.scored or [{"start": 0, "end": 1000}]])
        for metric in metrics.values():
            metric(annotation(r.reference), annotation(r.prediction), uem=uem)
    scores = {spec: {"value": abs(metric)} for spec, metric in metrics.items()}
    parts = {"missed": "missed detection", "false": "false alarm", "confused": "confusion", "reference": "total"}
    scores["der"] |= {f"{ours}_seconds": metrics["der"][theirs] for ours, theirs in parts.items()}
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=60)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    random = Random(arguments.seed)
    for n in range(arguments.cases):
        kind = ["plain", "overlaps itself", "one speaker", "uem"][n % 4]
        recordings = [random_recording(random, kind == "overlaps itself") for _ in range(random.randint(1, 2))]
        for r in recordings:
            if kind == "uem":
                r.scored = [{"start": 1.5, "end": random.randint(8, 40) / 4}, {"start": 12, "end": 30}]
            if kind == "one speaker":
                r.reference, r.prediction = (
                    [t for t in s if t.speaker == s[0].speaker] for s in (r.reference, r.prediction)
                )
        scores = {} if kind == "uem" else word_scores(recordings)
        if kind != "overlaps itself":  # pyannote counts that time twice
            scores |= time_scores(recordings)
        segments = [{"references": [""], "conversation": asdict(r)} for r in recordings]
        print(json.dumps({"segments": segments, "scores": scores}, ensure_ascii=False, separators=(",", ":")))


if __name__ == "__main__":
    main()
