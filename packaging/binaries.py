"""Compiles the binaries that go into packages."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from project import ROOT, Platform

WASM = "wasm32-unknown-unknown"
LIBRARIES = ROOT / "build/cross"
# Cargo locks its folder. In one of its own, the command can be built alongside the libraries.
COMMAND = ROOT / "build/cross-command"


def run_for(target: str, *command: str | Path, static: bool = False) -> None:
    """Runs a tool that calls cargo. macOS and Windows build for themselves, with their own linkers."""
    wrapper = [str(ROOT / "scripts/cross-cargo"), target, "--"] if target == WASM or "-linux-" in target else []
    variables = {**os.environ, "CROSS_STATIC": "1" if static else ""}
    subprocess.run([*wrapper, *map(str, command)], cwd=ROOT, env=variables, check=True)


def compile_crate(crate: str, target: str, folder: Path = LIBRARIES, profile: str = "release") -> Path:
    options = ["--quiet", "--locked", f"--profile={profile}", f"--target={target}", f"--target-dir={folder}"]
    run_for(target, "cargo", "build", *options, "-p", crate, static=folder == COMMAND)
    return folder / target / profile


def compile_wheel(platform: Platform, out: Path) -> Path:
    options = ["--quiet", "--locked", "--release", f"--target={platform.target}", f"--target-dir={LIBRARIES}"]
    if platform.system == "linux":
        options.append(f"--compatibility={'musllinux_1_2' if platform.musl else 'manylinux2014'}")
    run_for(platform.target, "maturin", "build", *options, "-m", "bindings-python/Cargo.toml", "--out", out)
    (wheel,) = out.glob("*.whl")
    return wheel
