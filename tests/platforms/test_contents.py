"""Each package holds the right binary for each platform, with the entry points that its host looks for."""

import re
from fnmatch import fnmatch

import pytest
from check import members
from install.consumer import ROOT, package
from linkage import listing

C_API = {name for path in ROOT.glob("include/*.h") for name in re.findall(r"\b(hookseal_\w+)\(", path.read_text())}
FORMATS = {
    ("linux", "x86_64"): "elf64-x86-64",
    ("linux", "aarch64"): "elf64-littleaarch64",
    ("darwin", "x86_64"): "Mach-O 64-bit x86-64",
    ("darwin", "aarch64"): "Mach-O arm64",
    ("windows", "x86_64"): "COFF-x86-64",
}
WHEEL_TAGS = {
    "linux-x86_64": "manylinux2014_x86_64",
    "linux-aarch64": "manylinux2014_aarch64",
    "linux-x86_64-musl": "musllinux_1_2_x86_64",
    "linux-aarch64-musl": "musllinux_1_2_aarch64",
    "darwin-x86_64": "macosx_11_0_x86_64",
    "darwin-aarch64": "macosx_11_0_arm64",
    "windows-x86_64": "win_amd64",
}


def exports(binary, platform):
    if platform.system == "windows":
        return set(re.findall(r"Name: (\S+)", listing(binary, "llvm-readobj", "--coff-exports")))
    if platform.system == "darwin":
        return set(re.findall(r"0x\w+ +_(\S+)", listing(binary, "llvm-objdump", "--macho", "--exports-trie")))
    return set(listing(binary, "llvm-nm", "--dynamic", "--defined-only", "--format=just-symbols").split())


@pytest.fixture
def binaries(packages, platform):
    def matching(archive, pattern):
        files = members(package(archive, packages).read_bytes())
        found = [content for name, content in files.items() if fnmatch(name, pattern)]
        assert found, f"no {pattern} in {archive}"
        for binary in found:
            formats = re.findall("^Format: (.*)", listing(binary, "llvm-readobj", "--file-headers"), re.MULTILINE)
            assert set(formats) == {FORMATS[platform.system, platform.arch]}
        return found

    return matching


def test_wheel(binaries, platform):
    ending = "pyd" if platform.system == "windows" else "abi3.so"
    (library,) = binaries(f"*-cp39-abi3-*{WHEEL_TAGS[platform.name]}*.whl", f"hookseal/_native.{ending}")
    assert "PyInit__native" in exports(library, platform)


def test_npm(binaries, platform):
    (library,) = binaries("*.tgz", f"package/bindings-node/native/hookseal.{platform.node_name}.node")
    assert "napi_register_module_v1" in exports(library, platform)


def test_composer(binaries, platform):
    (library,) = binaries("hookseal-php-*.zip", f"bindings-php/lib/{platform.name}/{platform.library('hookseal')}")
    assert exports(library, platform) >= C_API


def test_jar(binaries, platform):
    (library,) = binaries("*.jar", f"io/github/hookseal/native/{platform.name}/{platform.library('hookseal_java')}")
    assert "Java_io_github_hookseal_Subject_exchange" in exports(library, platform)


def test_nuget(binaries, platform):
    path = f"runtimes/{platform.dotnet_name}/native/{platform.library('hookseal_native')}"
    (library,) = binaries("Hookseal.[0-9]*.nupkg", path)
    assert exports(library, platform) >= C_API


def test_c(binaries, platform):
    archive = f"hookseal-c-*-{platform.name}.tar.gz"
    (shared,) = binaries(archive, f"*/{platform.library('hookseal')}*")
    assert exports(shared, platform) >= C_API
    (static,) = binaries(archive, "*/lib/libhookseal.a")
    assert all(name.encode() + b"\0" in static for name in C_API)


def test_command(binaries, platform):
    binaries(f"hookseal-cli-*-{platform.name}.tar.gz", f"*/bin/{platform.program('hookseal')}")


def test_gem(binaries, packages, platform):
    if not platform.gem_name:
        assert not list(packages.glob(f"*{platform.system}*.gem"))
        return
    for extension in binaries(f"*-{platform.gem_name}.gem", "*/hookseal_ruby.so"):
        assert "Init_hookseal_ruby" in exports(extension, platform)
    (core,) = binaries(f"*-{platform.gem_name}.gem", "*/hookseal_core.so")
    assert "HOOKSEAL_ENTRIES" in exports(core, platform)
