"""Time a neural metric for a first system, for a second, and after 1% of the lines change.

    neural_cost.py --tula bin/tula --metric comet --lang hi --src SRC --ref REF FIRST SECOND

A time is CPU time on one thread. For `tula serve` it runs from the upload to the complete
result, with the model already loaded, as in a function that is warm. For the command
it is that of a whole process, with a cache that starts empty. Needs Linux.
"""

import argparse
import hashlib
import json
import os
import re
import resource
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path


class Server:
    """A running `tula serve`."""

    def __init__(self, tula: str, folder: str) -> None:
        flags = ["--neural", "--dir", folder, "--s3", "127.0.0.1:0", "--api", "127.0.0.1:0"]
        environment = os.environ | {"GOMAXPROCS": "1", "AWS_EC2_METADATA_DISABLED": "true"}
        self.process = subprocess.Popen([tula, "serve", *flags], stdout=subprocess.PIPE, text=True, env=environment)
        assert self.process.stdout is not None
        self.bucket = self.process.stdout.readline().split()[1] + "/tula/"

    def put(self, key: str, data: bytes) -> None:
        """Upload a file."""
        headers = {"Content-Type": "application/octet-stream"}
        urllib.request.urlopen(urllib.request.Request(self.bucket + key, data, headers, method="PUT")).close()

    def add_benchmark(self, name: str, settings: dict[str, object], sources: bytes, references: bytes) -> None:
        """Upload a translation benchmark."""
        for file, data in (
            ("benchmark.json", json.dumps(settings).encode()),
            ("src.txt", sources),
            ("ref.txt", references),
        ):
            self.put(f"references/translation/{name}/{file}", data)

    def cpu_seconds(self) -> float:
        """Return the CPU time that the server has used."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self) -> float:
        """Return the most memory that the server has held, in MiB."""
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) / 1024

    def score(self, path: str, key: str, data: bytes) -> float:
        """Upload a file, and return the CPU time until BENCHMARK/FILE has a complete result for it."""
        start = self.cpu_seconds()
        self.put(key, data)
        while True:
            time.sleep(1)
            try:
                with urllib.request.urlopen(f"{self.bucket}results/translation/{path}.json") as response:
                    result = json.load(response)
            except urllib.error.HTTPError as error:
                if error.code != 404:
                    raise
                continue
            if result["status"] == "failed":
                raise SystemExit(result["error"]["message"])
            if result["status"] == "complete" and hashlib.sha256(data).hexdigest() in json.dumps(result["inputs"]):
                return self.cpu_seconds() - start


def changed(data: bytes) -> bytes:
    """Add a word to every hundredth line."""
    lines = data.splitlines()
    return b"".join(line + b" x" * (i % 100 == 50) + b"\n" for i, line in enumerate(lines))


def time_server(args: argparse.Namespace, folder: str) -> None:
    """Print the times of `tula serve`."""
    settings: dict[str, object] = {"language": args.lang, "metrics": [args.metric]}
    references, first, second = (Path(name).read_bytes() for name in (args.ref, *args.systems))
    server = Server(args.tula, folder)
    try:
        server.add_benchmark("word", settings, b"word\n", b"word\n")
        server.score("word/word.txt", "predictions/translation/word/word.txt", b"word")
        server.add_benchmark("timed", settings, Path(args.src).read_bytes(), references)
        for step, key, data in (
            ("first system", "predictions/translation/timed/a.txt", first),
            ("1% of its lines changed", "predictions/translation/timed/a.txt", changed(first)),
            ("second system", "predictions/translation/timed/a.txt", second),
            ("1% of the references changed", "references/translation/timed/ref.txt", changed(references)),
        ):
            print(f"tula serve, {step}: {server.score('timed/a.txt', key, data):.1f} s", flush=True)
        print(f"Peak memory: {server.peak_megabytes():.0f} MiB")
    finally:
        server.process.terminate()
        server.process.wait()


def time_command(args: argparse.Namespace, folder: str) -> None:
    """Print the times of the command."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "tula")
    Path(folder, "tula").mkdir()
    for name in ("models", "onnxruntime"):
        Path(folder, "tula", name).symlink_to(cache / name)
    flags = [
        "--task",
        "translation",
        "--lang",
        args.lang,
        "--metric",
        args.metric,
        "--src",
        args.src,
        "--ref",
        args.ref,
    ]
    environment = os.environ | {"GOMAXPROCS": "1", "XDG_CACHE_HOME": folder}
    for step, system in zip(("first system", "second system"), args.systems, strict=True):
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([args.tula, "score", *flags, system], env=environment, check=True, stdout=subprocess.DEVNULL)
        print(f"command, {step}: {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start:.1f} s", flush=True)


def main() -> None:
    """Print a line for each step."""
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--tula", "--metric", "--lang", "--src", "--ref"):
        parser.add_argument(flag, required=True)
    parser.add_argument("systems", nargs=2)
    args = parser.parse_args()
    for measure in (time_server, time_command):
        with tempfile.TemporaryDirectory() as folder:
            measure(args, folder)


if __name__ == "__main__":
    main()
