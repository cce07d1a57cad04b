"""Time Tula beside the established Python tool and the native ones for each metric, on one core.

    speed.py --lang hi --ref ref.txt system.txt
    speed.py --lang en --metric wer --metric cer --copies 20 --ref ref.txt system.txt
    speed.py --lang en --metric cpwer --metric tcpwer --ref ref.stm system.stm
    speed.py --lang en --metric der --ref ref.rttm system.rttm
    PYTHONPATH=PubTabNet/src speed.py --lang en --metric teds --ref references/ system/

Files for the other metrics hold one segment a line. For teds, the folders hold an HTML file
for each table, and the peer is metric.py of github.com/ibm-aur-nlp/PubTabNet.

Tula is charged the CPU time of its whole process; a peer, only that of its tokenising and
scoring calls. Each gets its best run. The two scores are printed too; fastchrf has none for a
corpus, and bleuscore always tokenises as for English.
Needs the packages in requirements.txt.
"""

import argparse
import json
import logging
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from tools import Segment, jiwer, sacrebleu, score

os.environ["RAYON_NUM_THREADS"] = "1"
bleuscore: Any = import_module("bleuscore")
fastchrf: Any = import_module("fastchrf")
levenshtein: Any = import_module("rapidfuzz.distance.Levenshtein")
werx: Any = import_module("werx")

Call = Callable[[], float]
SPECS = ["wer", "cer", "bleu", "chrf", "gleu", "ribes:variant=legacy", "meteor", "ter"]


def peer(spec: str, language: str, references: list[str], predictions: list[str]) -> Call:
    """Return the call that a user of the peer would make."""
    direct: dict[str, Call] = {
        "wer": lambda: jiwer.wer(references, predictions),
        "cer": lambda: jiwer.cer(references, predictions),
        "chrf": lambda: sacrebleu.CHRF().corpus_score(predictions, [references]).score / 100,
        "ter": lambda: sacrebleu.TER().corpus_score(predictions, [references]).score / 100,
    }
    segments = [Segment([r], [p]) for r, p in zip(references, predictions, strict=True)]
    return direct.get(spec, lambda: score(spec, language, segments)["value"])


def native_peers(spec: str, references: list[str], predictions: list[str]) -> dict[str, Call]:
    """Return the calls of the scorers in Rust and C++ that have this metric."""

    def cer() -> float:
        edits = sum(len(levenshtein.editops(r, p)) for r, p in zip(references, predictions, strict=True))
        return edits / sum(map(len, references))

    def bleu() -> float:
        return float(bleuscore.compute([[r] for r in references], predictions, max_order=4, smooth=False)["bleu"])

    def chrf() -> float:
        fastchrf.pairwise_chrf([[p] for p in predictions], [[r] for r in references])
        return float("nan")

    calls: dict[str, dict[str, Call]] = {
        "wer": {"werx": lambda: werx.wer(references, predictions)},
        "cer": {"rapidfuzz": cer},
        "bleu": {"bleuscore": bleu},
        "chrf": {"fastchrf": chrf},
    }
    return calls.get(spec, {})


def meeteval_peer(spec: str, ref: Path, system: Path) -> Call:
    meeteval: Any = import_module("meeteval")
    logging.disable(logging.WARNING)
    sides = meeteval.io.load(ref), meeteval.io.load(system)
    each = meeteval.wer.cpwer if spec == "cpwer" else partial(meeteval.wer.tcpwer, collar=5)
    return lambda: float(meeteval.wer.combine_error_rates(each(*sides)).error_rate)


def spyder_peer(_spec: str, ref: Path, system: Path) -> Call:
    def turns(path: Path) -> dict[str, list[tuple[str, float, float]]]:
        found: dict[str, list[tuple[str, float, float]]] = {}
        for row in map(str.split, path.read_text(encoding="utf-8").splitlines()):
            found.setdefault(row[1], []).append((row[7], float(row[3]), float(row[3]) + float(row[4])))
        return found

    der, sides = import_module("spyder").DER, (turns(ref), turns(system))
    return lambda: float(der(*sides)["Overall"].der)


def pubtabnet_peer(_spec: str, ref: Path, system: Path) -> Call:
    teds = import_module("metric").TEDS()
    pages = [[(folder / page.name).read_text(encoding="utf-8") for folder in (system, ref)] for page in ref.iterdir()]
    return lambda: float(sum(teds.evaluate(*page) for page in pages) / len(pages))


# The metrics whose files are used as they are: the task, the peer, and what makes its call.
FILE_PEERS: dict[str, tuple[str, str, Callable[[str, Path, Path], Call]]] = {
    "cpwer": ("asr", "meeteval", meeteval_peer),
    "tcpwer": ("asr", "meeteval", meeteval_peer),
    "der": ("asr", "spy-der", spyder_peer),
    "teds": ("ocr", "PubTabNet", pubtabnet_peer),
}


def run(*command: str) -> bytes:
    return subprocess.run(command, env=os.environ | {"GOMAXPROCS": "1"}, check=True, stdout=subprocess.PIPE).stdout


def child_time() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def fastest(call: Callable[[], Any], clock: Call, runs: int) -> tuple[float, Any]:
    """Return the least time that call took, and its value."""
    timed = []
    for _ in range(runs):
        before = clock()
        value = call()
        timed.append((clock() - before, value))
    return min(timed)


def read(path: Path, copies: int) -> list[str]:
    lines = path.read_bytes().decode("utf-8-sig").removesuffix("\n").split("\n")
    if copies == 1:
        return lines
    # sacrebleu remembers the lines that it has tokenised, so no two copies may be equal.
    return [f"{line.rstrip()} {copy}" for copy in range(copies) for line in lines]


def set_up(spec: str, arguments: argparse.Namespace, folder: str) -> tuple[str, Path, Path, dict[str, Call]]:
    """Return the task, the two inputs for Tula, and the peers' calls."""
    if spec in FILE_PEERS:
        task, name, make = FILE_PEERS[spec]
        return task, arguments.ref, arguments.predictions, {name: make(spec, arguments.ref, arguments.predictions)}
    references, predictions = read(arguments.ref, arguments.copies), read(arguments.predictions, arguments.copies)
    ref, system = Path(folder, "ref.txt"), Path(folder, "system.txt")
    ref.write_text("".join(f"{line}\n" for line in references), encoding="utf-8")
    system.write_text("".join(f"{line}\n" for line in predictions), encoding="utf-8")
    peers = {"Python": peer(spec, arguments.lang, references, predictions)}
    task = "asr" if spec.startswith(("wer", "cer")) else "translation"
    return task, ref, system, peers | native_peers(spec, references, predictions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("--ref", type=Path, required=True)
    parser.add_argument("--lang", required=True, help="a two-letter code")
    parser.add_argument("--metric", action="append", help=f"default: {' '.join(SPECS)}")
    parser.add_argument("--copies", type=int, default=1, help="repeat a small file of lines this often")
    parser.add_argument("--tula", default="bin/tula", help="default: bin/tula")
    arguments = parser.parse_args()

    print(f"{'metric':24}{'peer':10}{'peer, s':>10}{'Tula, s':>10}{'ratio':>8}{'peer':>14}{'Tula':>14}")
    with tempfile.TemporaryDirectory() as folder:
        for spec in arguments.metric or SPECS:
            task, ref, system, peers = set_up(spec, arguments, folder)
            command = [arguments.tula, "score", "--resamples", "0", "--task", task, "--lang", arguments.lang]
            command += ["--metric", spec, "--ref", str(ref), str(system)]
            ours, _ = fastest(partial(run, *command), child_time, 12)
            value = json.loads(run(*command, "--json"))["scores"][spec]["value"]
            our_value = float("nan" if value is None else value)
            for name, call in peers.items():
                theirs, their_value = fastest(call, time.process_time, 3)
                times = f"{theirs:10.3f}{ours:10.3f}{theirs / ours:8.1f}"
                print(f"{spec:24}{name:10}{times}{their_value:14.9f}{our_value:14.9f}")


if __name__ == "__main__":
    main()
