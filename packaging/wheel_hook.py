"""Fills the wheel with an installation of cudacc, laid out under the environment's prefix.

It runs configure and make, unless WHEEL_FROM_RELEASE names an unpacked release tarball.
"""

from __future__ import annotations

import os
import platform
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# A wheel holds no links. A copy of cudacc in this one's place would not find its other files.
LEFT_OUT = Path("lib/cudacc/bin/nvcc")


def install(source: Path, work: Path) -> Path:
    (work / "source").symlink_to(source)  # make cannot use a path with spaces
    flags = {"CFLAGS": "-O2", **os.environ}
    jobs = len(os.sched_getaffinity(0))
    for command in (["source/configure"], ["make", "-s", f"-j{jobs}", "install", "prefix=stage"]):
        if subprocess.run(command, cwd=work, env=flags).returncode != 0:
            raise SystemExit(f"{command[0]} failed, for the reason above")
    return work / "stage"


class InstallationHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.work = tempfile.TemporaryDirectory()
        release = os.environ.get("WHEEL_FROM_RELEASE")
        prefix = Path(release) if release else install(Path(self.root), Path(self.work.name))
        system = "manylinux_2_28" if release else "linux"
        build_data.update(tag=f"py3-none-{system}_{platform.machine()}", pure_python=False)
        for path in sorted(prefix.rglob("*")):
            name = path.relative_to(prefix)
            if name.parent == Path("bin"):
                build_data["shared_scripts"][str(path)] = name.name
            elif path.is_file() and name != LEFT_OUT:
                build_data["shared_data"][str(path)] = str(name)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
