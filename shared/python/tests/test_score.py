"""These tests run the installed wheel; .ci/python builds and installs it."""

import json
import os
import pickle
import re
import subprocess
import sysconfig
import typing
import warnings
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import tula

REFERENCES = ["the cat sat down", "a dog ran", "birds fly south now", "we left"]
PREDICTIONS = ["the cat sat", "a dog ran", "bird fly south now", "we left"]
WER = 2 / 13


def wer(references, predictions, **options):
    result = tula.score(references=references, predictions=predictions, task="asr", metrics=["wer"], **options)
    return result["scores"]["wer"]["value"]


def refusal(references, predictions, **options):
    with pytest.raises(tula.TulaError) as caught:
        wer(references, predictions, **options)
    return caught.value


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


@pytest.fixture
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", tula.TulaWarning)
        yield


def test_the_wheel_puts_the_command_on_the_path(tmp_path):
    command = os.path.join(sysconfig.get_path("scripts"), "tula")
    assert subprocess.check_output([command, "--version"], text=True) == f"tula {metadata.version('tula')}\n"
    assert subprocess.run([command, "nonsense"], capture_output=True).returncode == 2
    assert not metadata.requires("tula")
    ref, out = write(tmp_path / "ref.txt", REFERENCES), write(tmp_path / "out.txt", PREDICTIONS)
    printed = subprocess.check_output([command, "score", "--task", "asr", "--json", "--ref", ref, out])
    assert tula.score(references=ref, predictions=str(out), task="asr") == json.loads(printed)


@pytest.mark.parametrize(
    "kind",
    [list, tuple, iter, np.array, pd.Series, pd.Index, pa.array, pd.Categorical, lambda x: np.array(x)[:, None]],
)
def test_every_kind_of_column(kind):
    assert wer(kind(REFERENCES), kind(PREDICTIONS)) == WER


def test_a_file_beside_a_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "-", REFERENCES)
    write(tmp_path / "--json", PREDICTIONS)
    assert wer("-", PREDICTIONS) == wer(REFERENCES, "--json") == wer("-", "--json") == WER
    for format in ("lines", "lines,lines"):
        assert wer("-", PREDICTIONS, format=format) == wer(REFERENCES, "--json", format=format) == WER
        assert wer(REFERENCES, PREDICTIONS, format=format) == WER
    assert wer([Path("-"), Path("--json")], ["the cat sat down", *PREDICTIONS[1:3], "we"]) == 1 / 13
    assert refusal("-", PREDICTIONS[:3]).code == "segment_mismatch"


@pytest.mark.parametrize("space", ["\n", "\r\n", "\r", "\t", "\u2028", "\x85", "\x0c"])
def test_a_line_break_stays_inside_its_text(space):
    assert wer([r.replace(" ", space) for r in REFERENCES], [p + space for p in PREDICTIONS]) == WER


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("text", ["utt-1 a b", "1 a b", "utt-1\ta b", "a b (utt-1)", 'b, "a", c'])
def test_text_that_looks_like_ids_or_cells_is_text(text):
    references = [text.replace("1", str(i)) for i in range(10)]
    assert wer(references, [r.replace("a", "x") for r in references], guard=False) == pytest.approx(1 / 3)


def test_ids_and_printed_lists_are_refused():
    assert (
        refusal(*([f"utt-{i} {text}" for i, text in enumerate(t)] for t in (REFERENCES, PREDICTIONS))).code
        == "bad_format"
    )
    assert refusal(REFERENCES, [str([p]) for p in PREDICTIONS]).code == "bad_format"


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize(
    ("references", "predictions", "top1"),
    [
        (["a", "b", "c"], ["a", "", ""], 1 / 3),
        (["", "b", "c"], ["x", "b", ""], 1 / 3),
        (["a", "b", ""], ["a", "x", "y"], 1 / 3),
        (["a", "b", "", " "], ["a", "x", "", ""], 3 / 4),
    ],
)
def test_every_blank_item_is_a_segment(references, predictions, top1):
    result = tula.score(references=references, predictions=predictions, task="transliteration", segments=True)
    assert result["segments"] == len(result["segment_scores"]) == len(references)
    assert result["scores"]["top1"]["value"] == pytest.approx(top1)


def test_lengths_must_agree_even_if_the_rest_is_blank():
    assert refusal(REFERENCES, [*PREDICTIONS, ""]).code == "segment_mismatch"
    assert refusal([*REFERENCES, ""], PREDICTIONS).code == "segment_mismatch"
    assert refusal([], []).code == "no_references"


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA, []])
def test_a_missing_item_is_never_a_word(missing):
    assert "references[3] is None" in refusal([*REFERENCES[:3], missing], PREDICTIONS).message
    assert "predictions[3] is None" in refusal(REFERENCES, [*PREDICTIONS[:3], missing]).message
    with pytest.warns(tula.TulaWarning, match="missing_predictions"):
        assert wer(REFERENCES, [*PREDICTIONS[:3], missing], missing="empty") == 4 / 13


@pytest.mark.parametrize(
    "predictions",
    [
        [1, 2, 3, 4],
        np.ones((4, 3), dtype=int),
        [p.encode() for p in PREDICTIONS],
        [p.split() for p in PREDICTIONS],
        [{"text": p} for p in PREDICTIONS],
        set(PREDICTIONS),
        dict(enumerate(PREDICTIONS)),
        pd.DataFrame({name: PREDICTIONS for name in "abcd"}),
        None,
    ],
)
def test_what_is_not_a_column_of_texts_is_refused(predictions):
    assert refusal(REFERENCES, predictions).code == "bad_format"


def test_half_a_surrogate_pair_is_refused():
    assert refusal(["a b"], ["a \ud83d"]).code == "bad_encoding"


def test_a_str_is_a_path_and_a_list_is_text(tmp_path):
    assert "put a single text in a list" in refusal("the cat sat", "the cat").message
    assert refusal(["the cat"], "the\0cat " * 1000).code == "not_found"
    ref, out = write(tmp_path / "ref.txt", REFERENCES), write(tmp_path / "out.txt", PREDICTIONS)
    assert "name files" in refusal([str(ref)], [str(out)]).message


def test_pandas_columns_must_share_their_index():
    frame = pd.DataFrame({"ref": REFERENCES, "out": PREDICTIONS})
    shuffled = frame.iloc[[2, 0, 3, 1]]
    assert wer(shuffled.ref, shuffled.out) == wer(shuffled.ref, shuffled.out.tolist()) == WER
    assert "different indexes" in refusal(frame.ref, shuffled.out).message
    assert "different indexes" in refusal(frame.ref, frame.out, parts=shuffled.ref).message
    assert wer(frame.ref, shuffled.out.reindex(frame.ref.index)) == WER


def test_several_references_belong_to_their_segment():
    second = ["the cat sat", None, "", "we have left"]
    assert wer(list(zip(REFERENCES, second)), PREDICTIONS) == 1 / 12
    assert wer(pd.DataFrame({"a": second, "b": REFERENCES}).to_numpy(), PREDICTIONS) == 1 / 12
    assert "zip(*references)" in refusal([REFERENCES, REFERENCES], PREDICTIONS).message
    assert "zip(*references)" in refusal([REFERENCES], PREDICTIONS).message
    with pytest.warns(tula.TulaWarning, match=r"zip\(\*references\)"):
        assert wer([["a b", "c d"], ["e f", "g h"]], ["c d", "e x"]) == 1 / 4
    assert "join each list" in refusal([r.split() for r in REFERENCES], PREDICTIONS).message


def test_ranked_candidates():
    result = tula.score(references=["कमल", "नदी"], predictions=[["कमाल", "कमल"], ["नदी"]], task="transliteration")
    assert [result["scores"][name]["value"] for name in ("top1", "top5", "mrr")] == [0.5, 1, 0.75]


def test_errors_and_warnings_have_codes():
    error = pickle.loads(pickle.dumps(refusal(REFERENCES, PREDICTIONS, language="klingon!")))
    assert (error.code, "klingon" in error.message) == ("bad_settings", True)
    assert refusal(REFERENCES, PREDICTIONS, resamples=-1).code == "bad_settings"
    with pytest.raises(TypeError, match="lang"):
        wer(REFERENCES, PREDICTIONS, lang="en")
    with pytest.warns(tula.TulaWarning) as caught:
        wer(REFERENCES, REFERENCES)
    assert (caught[-1].message.code, caught[-1].filename) == ("identical_to_references", __file__)


@pytest.mark.usefixtures("quiet")
def test_sources_reach_the_checks():
    result = tula.score(references=REFERENCES, predictions=PREDICTIONS, sources=PREDICTIONS, task="translation")
    assert result["checks"]["copies_source"] == 2


@pytest.mark.parametrize("field", ["speaker", "id", "text", "src", "part"])
def test_groups_of_any_name(field):
    result = tula.score(references=REFERENCES, predictions=PREDICTIONS, task="asr", by={field: [1, 2, 2, 1]})
    assert {k: g["scores"]["wer"]["value"] for k, g in result["groups"][field].items()} == {"1": 1 / 6, "2": 1 / 7}


def test_parts_from_a_column_or_from_files(tmp_path):
    options = {"task": "asr", "metrics": "wer", "language": "en", "averages": {"calls": "call*"}, "segments": True}
    with pytest.warns(tula.TulaWarning, match="part call"):
        from_column = tula.score(references=REFERENCES, predictions=PREDICTIONS, parts=["news", "call"] * 2, **options)
    for part, rows in (("news", slice(0, 4, 2)), ("call", slice(1, 4, 2))):
        write(tmp_path / part / "ref.txt", REFERENCES[rows])
        write(tmp_path / part / "out.txt", PREDICTIONS[rows])
    with pytest.warns(tula.TulaWarning, match="part call"):
        from_files = tula.score(references=tmp_path, predictions=tmp_path / "{part}" / "out.txt", **options)
    for result in (from_column, from_files):
        assert result["scores"]["wer"]["value"] == (2 / 8 + 0) / 2
        assert result["averages"]["calls"]["scores"]["wer"]["value"] == 0
    # The segments of columns keep the caller's order, so they can go back into a frame.
    assert [s["scores"]["wer"] for s in from_column["segment_scores"]] == [0.25, 0, 0.25, 0]
    write(tmp_path / "call" / "out.txt", ["one line"])
    error = refusal(tmp_path, tmp_path / "{part}" / "out.txt")
    assert error.result["parts"]["news"]["scores"]["wer"]["value"] == 2 / 8


def test_compare(tmp_path):
    worse = ["the", "a dog", "birds", "we"]
    path = write(tmp_path / "out.txt", PREDICTIONS)
    options = {"references": REFERENCES, "task": "asr", "metrics": ["wer"], "segments": True}
    old, new = tula.compare(predictions={"old/1": worse, "new": path}, **options)["systems"]
    assert (old["system"], new["system"], old["scores"]["wer"]["delta"]) == ("old/1", "new", None)
    assert new["scores"]["wer"]["delta"] == pytest.approx(WER - 8 / 13)
    assert [(s["system"], s["counts"]["wer"]["deletions"]) for s in new["segment_scores"]][:2] == [
        ("new", 1),
        ("new", 0),
    ]
    names = [system["system"] for system in tula.compare(predictions=[worse, path], **options)["systems"]]
    assert names == ["system-1", "out.txt"]
    for predictions in ([worse], PREDICTIONS, str(path)):
        with pytest.raises(tula.TulaError):
            tula.compare(predictions=predictions, **options)


def test_a_pattern_finds_the_systems_and_the_best_is_named(tmp_path):
    write(tmp_path / "step-1000" / "out.txt", PREDICTIONS)
    write(tmp_path / "step-200" / "out.txt", ["the", "a", "birds", "we"])
    options = {"references": REFERENCES, "task": "asr", "metrics": "wer"}
    found = tula.compare(predictions=tmp_path / "{system}" / "out.txt", **options)
    assert ([s["system"] for s in found["systems"]], found["best"]) == (["step-200", "step-1000"], "step-1000")
    named = tula.compare(predictions={"lr=1": tmp_path / "step-200" / "out.txt", "lr=2": PREDICTIONS}, **options)
    assert (named["best"], named["tied_with_best"]) == ("lr=2", ["lr=1"])


def test_systems_keep_their_own_segments_if_the_references_end_in_a_blank_line(tmp_path):
    ref = write(tmp_path / "ref.txt", [*REFERENCES, ""])
    systems = {
        "a": write(tmp_path / "a.txt", [*PREDICTIONS, ""]),
        "b": write(tmp_path / "b.txt", ["x", *PREDICTIONS[1:]]),
    }
    a, b = tula.compare(references=ref, predictions=systems, task="asr", metrics="wer", segments=True)["systems"]
    assert [[s["scores"]["wer"] for s in system["segment_scores"]] for system in (a, b)] == [
        [0.25, 0, 0.25, 0],
        [1, 0, 0.25, 0],
    ]


def test_a_message_names_the_argument_and_its_item():
    with pytest.raises(tula.TulaError) as caught:
        tula.compare(
            references=REFERENCES, predictions={"a": PREDICTIONS, "b": [*PREDICTIONS[:3], "\ud83d"]}, task="asr"
        )
    assert caught.value.message.startswith("predictions['b'][3]")
    error = refusal(REFERENCES, [f"<think>hm</think>{p}" for p in PREDICTIONS])
    assert error.message.startswith("predictions[0]")
    assert "jsonl" not in json.dumps(error.result) + json.dumps(caught.value.result)


def test_every_setting_of_the_command_is_a_keyword():
    command = os.path.join(sysconfig.get_path("scripts"), "tula")
    flags = set(
        re.findall(r"^ +(?:-h, )?--([a-z-]+)", subprocess.check_output([command, "score", "-h"], text=True), re.M)
    )
    outputs = {"help", "json", "score-only", "table", "align", "rows", "html", "whole"}
    renamed = {"lang": "language", "metric": "metrics", "average": "averages", "src": "sources", "no-cache": "cache"}
    keywords = {renamed.get(flag, flag.replace("-", "_")) for flag in flags - outputs - {"task", "ref"}}
    assert keywords == tula.Options.__annotations__.keys()


@pytest.mark.usefixtures("quiet")
def test_the_cures_and_the_guard():
    thinking = [f"<think>hm</think>{p}" for p in PREDICTIONS]
    assert wer(REFERENCES, thinking, strip="reasoning", cache=False) == WER
    assert wer(REFERENCES, thinking, extract="</think>(.*)") == WER
    assert wer(REFERENCES, thinking, guard=False) > WER


@pytest.mark.parametrize("name", ["domain", "id", "speaker", "recording"])
def test_a_column_of_fields_selects_rows(name):
    fields = {name: ["news", "talk", "news", "talk"]}
    assert wer(REFERENCES, PREDICTIONS, fields=fields, where=f"{name}=news") == 2 / 8
    assert name in refusal(REFERENCES, PREDICTIONS, fields=fields, where=f"{name}=sport").message


@pytest.mark.parametrize(("name", "options"), [("speaker", {}), ("who", {"resample_by": "who"})])
def test_a_column_can_be_the_unit_of_resampling(name, options):
    references, fields = [f"say {i} now" for i in range(40)], {name: [i // 4 for i in range(40)]}
    predictions = [r.replace("now", "no") for r in references]
    result = tula.score(references=references, predictions=predictions, task="asr", fields=fields, **options)
    assert (result["resampled_by"], result["units"]) == (name, 10)


@pytest.mark.parametrize("keywords", [["birds", "dog"], [[], ["dog"], ["birds"], []]])
def test_keywords_for_all_segments_or_for_each(keywords):
    result = tula.score(references=REFERENCES, predictions=PREDICTIONS, task="asr", metrics="bwer", keywords=keywords)
    assert result["scores"]["bwer"]["value"] == 1 / 2


def check_type(value, hint):
    """Checks a result against its declared type, so that the types cannot fall behind the command."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hasattr(hint, "__required_keys__"):
        fields = typing.get_type_hints(hint)
        assert hint.__required_keys__ <= value.keys() <= fields.keys(), hint
        for key, item in value.items():
            check_type(item, fields[key])
    elif origin in (list, dict):
        for item in value.values() if origin is dict else value:
            check_type(item, arguments[-1])
    elif origin is typing.Union:
        if value is not None:
            check_type(value, arguments[0])
    elif hint is not typing.Any:
        assert isinstance(value, (int, float) if hint is float else hint)


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("more", [{}, {"parts": list("aabb"), "averages": {"first": "a"}}])
def test_the_types_describe_the_results(more):
    options = {"references": REFERENCES, "task": "translation", "by": {"g": list("xyxy")}, "segments": True, **more}
    check_type(tula.score(predictions=PREDICTIONS, **options), tula.Result)
    check_type(tula.compare(predictions=[PREDICTIONS, REFERENCES], **options), tula.Comparison)
