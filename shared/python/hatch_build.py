"""Builds the tula command into the wheel, so that the wheel needs no Go."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


def build_command(repository: Path, folder: Path) -> Path:
    """Builds the command for this machine."""
    go = shutil.which("go")
    if go is None:
        raise SystemExit("Building tula needs Go on the path: https://go.dev/dl. A built wheel does not.")
    command = folder / ("tula.exe" if os.name == "nt" else "tula")
    environment = {key: value for key, value in os.environ.items() if key not in ("GOOS", "GOARCH")}
    build = [go, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", str(command), "./shared/cmd/tula"]
    subprocess.run(build, cwd=repository, env=environment, check=True)
    return command


class BuildCommand(BuildHookInterface):  # type: ignore[misc, unused-ignore]
    """Runs go build in the repository that holds this folder.

    For another platform, `make dist` gives a built command in TULA_COMMAND, and the wheel's tag in TULA_PLATFORM.
    """

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        repository = Path(self.root).parents[1]
        if "TULA_COMMAND" in os.environ:
            command, platform = Path(os.environ["TULA_COMMAND"]), os.environ["TULA_PLATFORM"]
        else:
            folder = Path(self.root, "src", "tula", "bin") if version == "editable" else Path(self.scratch.name)
            command = build_command(repository, folder)
            platform = next(tag for tag in platform_tags() if "universal" not in tag)
        if version != "editable":
            build_data["force_include"][str(command)] = f"tula/bin/{command.name}"
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        for licence in (repository / "LICENSE", *command.parent.glob("LICENSE.*")):
            build_data["extra_metadata"][str(licence)] = licence.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
