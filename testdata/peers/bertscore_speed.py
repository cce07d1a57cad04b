"""Time Tula's BERTScore beside bert-score with its defaults, on one thread each.

    bertscore_speed.py --tula bin/tula --lang hi --ref REF SYSTEM...

Every run is a process of its own, and its time is CPU time. Needs Linux and the
packages in bertscore-requirements.txt.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

PEER = """
import sys, bert_score
lang, *files = sys.argv[1:]
ref, system = (open(f, encoding="utf-8", newline="\\n").readlines() for f in files)
print(bert_score.score(system, ref, lang=lang)[2].mean().item())
"""
ONE_THREAD = {"GOMAXPROCS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Run(NamedTuple):
    """What a process cost, and what it printed."""

    seconds: float
    megabytes: float
    output: str


def run(*command: str | Path) -> Run:
    """Run a command to its end."""
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD)
    assert process.stdout is not None
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{command[0]} on {command[-1]}: {seconds:.2f} s", file=sys.stderr)
    return Run(seconds, usage.ru_maxrss / 1024, output)


def row(what: str, peer: float, tula: float) -> None:
    """Print one line of the table."""
    print(f"| {what} | {peer:.2f} | {tula:.2f} | {peer / tula:.2f} |", flush=True)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tula", required=True)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--ref", required=True, type=Path)
    parser.add_argument("systems", nargs="+", type=Path)
    args = parser.parse_args()

    def peer(ref: Path, system: Path) -> Run:
        return run(sys.executable, "-c", PEER, args.lang, ref, system)

    def tula(command: str, ref: Path, *systems: Path) -> Run:
        flags = f"--task translation --metric bertscore --json --lang {args.lang}"
        return run(args.tula, command, *flags.split(), "--ref", ref, *systems)

    print("| | bert-score | Tula | Ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        word = Path(folder, "word.txt")
        word.write_text("word\n")
        # The first runs download the model and bring it into the page cache.
        starts = [(peer(word, word), tula("score", word, word)) for _ in range(3)]
    start = min(p.seconds for p, _ in starts)
    row("Start-up, s", start, min(t.seconds for _, t in starts))

    first, *others = args.systems
    theirs, ours = peer(args.ref, first), tula("score", args.ref, first)
    row("One system, s", theirs.seconds, ours.seconds)
    row("Its peak memory, MiB", theirs.megabytes, ours.megabytes)
    if not others:
        return
    ours = tula("compare", args.ref, *args.systems)
    each = [theirs, *(peer(args.ref, system) for system in others)]
    # A script that scored them in turn would start up only once.
    seconds = sum(r.seconds for r in each) - start * len(others)
    row(f"{len(each)} systems, s", seconds, ours.seconds)
    row("Their peak memory, MiB", max(r.megabytes for r in each), ours.megabytes)
    for r, system in zip(each, json.loads(ours.output)["systems"], strict=True):
        value = system["scores"]["bertscore"]["value"]
        print(f"{system['system']}: {float(r.output):.7f} and {value:.7f}")


if __name__ == "__main__":
    main()
