"""The prebuilt binaries under the loader and libraries of glibc 2.17 itself."""

import platform
import sys

import pytest
from consumer import package, tool_folder

ARCH = platform.machine()
SYSROOT = {"x86_64": "sysroot_linux-64", "aarch64": "sysroot_linux-aarch64"}[ARCH]


@pytest.fixture(scope="module")
def old():
    return tool_folder("scripts/conda-env", "glibc-2.17", f"{SYSROOT}=2.17", "python=3.9", "jansson", "patchelf")


def sysroot(old):
    return old / f"{ARCH}-conda-linux-gnu/sysroot"


def on_old_glibc(user, old, program, *folders):
    """A copy that names the old loader. Run by hand, that loader crashes position-independent programs."""
    libraries = sysroot(old) / "lib64"
    copy = user.folder / "on-old-glibc"
    user.run(old / "bin/patchelf", "--set-interpreter", libraries / "ld-2.17.so", "--output", copy, program)
    search = ":".join(map(str, (libraries, old / "lib", *folders)))
    return "env", f"LD_LIBRARY_PATH={search}", f"PYTHONHOME={old}", copy


def test_wheel(user, old):
    python = on_old_glibc(user, old, old / "bin/python")
    assert user.run(*python, "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))") == "glibc 2.17\n"
    user.run(sys.executable, "-m", "pip", "install", "--no-index", "--target", ".", package("*.whl"))
    user.check_vectors(*python, user.runner("python"))


@pytest.mark.parametrize("library", ["hookseal", "hookseal-static"])
def test_c(user, old, library):
    prefix = user.unpack(package("hookseal-c-*.tar.gz"))
    user.use_c_library(prefix)
    options = f"--sysroot={sysroot(old)}", f"-B{sysroot(old)}/usr/lib64", f"-I{old}/include", f"-L{old}/lib"
    user.check_vectors(*on_old_glibc(user, old, user.c_runner(library, *options), prefix / "lib"))


def test_command(user, old):
    command = user.unpack(package("hookseal-cli-*64.tar.gz")) / "bin/hookseal"
    user.check_command(*on_old_glibc(user, old, command))
