"""The Go module that `make dist` writes, fetched through a module proxy in a folder."""

import shutil
import zipfile

import pytest
from consumer import GO_REPOSITORY, NO_COMPILER, package

MODULE = f"{GO_REPOSITORY}/bindings-go"


@pytest.fixture
def project(user):
    archive = package("hookseal-go-*.zip")
    version = "v" + archive.stem.removeprefix("hookseal-go-")
    versions = user.folder / "_proxy" / MODULE / "@v"
    versions.mkdir(parents=True)
    shutil.copy(archive, versions / f"{version}.zip")
    (versions / f"{version}.mod").write_bytes(zipfile.ZipFile(archive).read(f"{MODULE}@{version}/go.mod"))
    (versions / f"{version}.info").write_text(f'{{"Version": "{version}"}}')
    user.env |= {
        "GOPROXY": f"file://{user.folder}/_proxy",
        "GONOSUMDB": GO_REPOSITORY,
        "GOMODCACHE": str(user.folder / "_modules"),
        "GOFLAGS": "-modcacherw",
    }
    user.runner("go")
    user.run("go", "mod", "init", "consumer")
    user.run("go", "mod", "edit", f"-require={MODULE}@{version}")
    user.run("go", "mod", "tidy")
    return user


def test_builds_with_no_cgo_and_no_library(project):
    project.env["CGO_ENABLED"] = "0"
    project.run(NO_COMPILER, "go", "build", "-o", "go-runner", ".")
    project.check_vectors(project.folder / "go-runner", backend="crypto/hmac")

    project.env["CGO_ENABLED"] = "1"
    assert project.run("go", "list", "-deps", "-f", "{{if and .CgoFiles (not .Standard)}}{{.}}{{end}}", ".") == ""


def test_links_the_c_library_when_asked(project):
    project.use_c_library(project.unpack(package("hookseal-c-*.tar.gz")))
    project.run("go", "build", "-tags", "hookseal_cgo", "-o", "go-runner", "main.go")
    project.check_vectors(project.folder / "go-runner")


@pytest.mark.parametrize(("system", "arch", "start"), [("darwin", "arm64", b"\xcf\xfa"), ("windows", "amd64", b"MZ")])
def test_cross_compiles(project, system, arch, start):
    project.env |= {"GOOS": system, "GOARCH": arch}
    project.run("go", "build", "-o", "go-runner", ".")
    assert (project.folder / "go-runner").read_bytes().startswith(start)
