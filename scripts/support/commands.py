"""Running cargo and other programs on crates that lie outside the checkout."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "scripts" / "fixtures"


class Failure(Exception):
    """A check did not hold."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Failure(message)


def attempt(*command: str | Path, cwd: Path, env: dict[str, str] | None = None) -> Outcome:
    """Runs a command, with `env` added to the environment."""
    return subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


Outcome = subprocess.CompletedProcess[str]


def describe(outcome: Outcome) -> str:
    command = shlex.join(map(str, outcome.args))
    return f"`{command}` ended with {outcome.returncode}:\n{outcome.stdout}{outcome.stderr}"


def run(*command: str | Path, cwd: Path, env: dict[str, str] | None = None) -> str:
    """Runs a command that must succeed, and returns its output."""
    outcome = attempt(*command, cwd=cwd, env=env)
    require(outcome.returncode == 0, describe(outcome))
    return outcome.stdout.strip()


def metadata(folder: Path, *options: str) -> Any:
    return json.loads(run("cargo", "metadata", "--format-version=1", *options, cwd=folder))


def source_of(package: str, folder: Path) -> Path:
    """Has cargo download the dependencies of `folder`, and returns where it put this one."""
    found = next(it for it in metadata(folder)["packages"] if it["name"] == package)
    return Path(found["manifest_path"]).parent


def copy_fixture(name: str, folder: Path) -> Path:
    """Copies a fixture with new time stamps, so that cargo builds it again."""
    shutil.copytree(FIXTURES / name, folder, copy_function=shutil.copy)
    # With the workspace's versions of the dependencies, their builds are reused.
    shutil.copy(ROOT / "Cargo.lock", folder)
    return folder


def choose_cudarc_version() -> None:
    """Keeps cudarc from going by an nvcc that it cannot be built by."""
    if version := run(ROOT / "scripts" / "support" / "cudarc-version", cwd=ROOT):
        os.environ["CUDARC_CUDA_VERSION"] = version


def prepare_environment() -> Path:
    """Finds NVRTC, drops the caller's settings, and shares the workspace's target folder.

    Returns the folder in which programs are built.
    """
    choose_cudarc_version()
    toolkit = run(ROOT / "scripts" / "ensure-nvrtc", cwd=ROOT)
    target = metadata(ROOT, "--no-deps")["target_directory"]
    for name in list(os.environ):
        if name.startswith("CUDA_INLINE_") or name == "DOCS_RS":
            del os.environ[name]
    os.environ.update(
        CUDA_INLINE_TOOLKIT=toolkit,
        CUDA_INLINE_CHECK="required",
        CARGO_TARGET_DIR=target,
        CARGO_INCREMENTAL="0",
        CARGO_TERM_COLOR="never",
        # The workspace's profile, again so that builds are reused.
        CARGO_PROFILE_DEV_DEBUG="line-tables-only",
    )
    return Path(target) / "debug"
