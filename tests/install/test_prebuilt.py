"""The packages in dist/, installed with no compiler."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from consumer import NO_COMPILER, ROOT, package

OLDEST_PYTHON = 9


def pythons():
    """This Python and pyenv's, by minor version."""
    found = {}
    if shutil.which("pyenv"):
        versions = Path(subprocess.check_output(["pyenv", "root"], text=True).strip()) / "versions"
        found = {int(folder.name.split(".")[1]): folder / "bin/python3" for folder in versions.glob("3.*.*[0-9]")}
    found[sys.version_info.minor] = sys.executable
    return {minor: python for minor, python in found.items() if minor >= OLDEST_PYTHON}


PYTHONS = pythons()


@pytest.mark.parametrize("minor", sorted({min(PYTHONS), max(PYTHONS)}), ids="3.{}".format)
def test_wheel(user, minor):
    python = user.venv(PYTHONS[minor])
    user.run(NO_COMPILER, python, "-m", "pip", "install", "--no-index", package("*.whl"))
    user.check_vectors(python, user.runner("python"))


def test_npm(user):
    user.npm_install(package("*.tgz"), "--offline")
    installed = json.loads((user.folder / "package-lock.json").read_bytes())["packages"]
    assert set(installed) == {"", "node_modules/hookseal"}
    assert "hasInstallScript" not in installed["node_modules/hookseal"]
    user.check_vectors("node", user.runner("node"))

    shutil.rmtree(user.folder / "node_modules/hookseal/bindings-node/native")
    user.check_vectors("node", user.runner("node"), backend="sha2")


def test_composer(user):
    user.composer_require_archive(package("hookseal-php-*.zip"))
    user.check_vectors("php", user.runner("php"))
    assert f'opcache.preload="{user.folder}/vendor/hookseal/' in user.run("vendor/bin/hookseal-ini")


def test_c_shared(user):
    prefix = user.unpack(package("hookseal-c-*.tar.gz"))
    user.use_c_library(prefix)
    runner = user.c_runner("hookseal", f"-Wl,-rpath,{prefix}/lib")
    assert "[libhookseal.so.0]" in user.run("readelf", "--dynamic", runner)
    user.check_vectors(runner)


def test_c_static(user):
    prefix = user.unpack(package("hookseal-c-*.tar.gz"))
    exported = user.run("nm", "--extern-only", "--defined-only", "--format=just-symbols", prefix / "lib/libhookseal.a")
    assert {name.split("_")[0] for name in exported.split()} == {"hookseal"}
    user.use_c_library(prefix)
    runner = user.c_runner("hookseal-static")
    shutil.rmtree(prefix)
    user.check_vectors(runner)


def test_go_with_the_c_archive(user, git_url):
    user.use_c_library(user.unpack(package("hookseal-c-*.tar.gz")))
    user.check_vectors(user.go_runner(git_url))


def test_command(user):
    command = user.unpack(package("hookseal-cli-*64.tar.gz")) / "bin/hookseal"
    user.check_command(NO_COMPILER, command)
    version = json.loads((ROOT / "package.json").read_bytes())["version"]
    assert user.run(command, "--version") == f"hookseal {version}\n"


def test_no_compiler_is_within_reach(user):
    assert user.run(NO_COMPILER, "bash", "-c", "command -v cc gcc clang cargo rustc make", status=1) == ""
