"""Usage: check.py FOLDER   Checks each package's version, size and what its binaries ask of the system."""

from __future__ import annotations

import gzip
import io
import re
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import linkage
from project import IS_FOR_SHIPPING, ROOT, VERSION

MB = 1_000_000


@dataclass(frozen=True)
class Kind:
    name: str
    manifest: str | None
    version: str
    limit: float | None
    # Each of these members after the first is one more platform, and adds two megabytes to the limit.
    per_platform: str = ""


JSON_VERSION = r'"version": "(.*)"'
FIELD_VERSION = r"^Version: (.*)"
GEM_VERSION = r"^version: .*\n  version: (.*)"
KINDS = (
    Kind(f"hookseal-{VERSION}-*-abi3-*.whl", "*.dist-info/METADATA", FIELD_VERSION, 1.5 * MB),
    Kind(f"hookseal-{VERSION}.tar.gz", "*/PKG-INFO", FIELD_VERSION, MB),
    Kind(f"hookseal-{VERSION}.tgz", "package/package.json", JSON_VERSION, 2.5 * MB, "*.node"),
    Kind(f"hookseal-{VERSION}.gem", "metadata.gz", GEM_VERSION, MB),
    Kind(f"hookseal-{VERSION}-*.gem", "metadata.gz", GEM_VERSION, 5 * MB),
    Kind(f"hookseal-php-{VERSION}.zip", "composer.json", JSON_VERSION, 1.9 * MB, "bindings-php/lib/*/*"),
    Kind(f"hookseal-{VERSION}.jar", "META-INF/maven/*/pom.xml", r"<version>(.*)</version>", 1.9 * MB, "*/native/*/*"),
    Kind(f"Hookseal.{VERSION}.nupkg", "*.nuspec", r"<version>(.*)</version>", 1.9 * MB, "runtimes/*/native/*"),
    Kind(f"hookseal-c-{VERSION}-linux-*.tar.gz", "*/hookseal.pc", FIELD_VERSION, 3.6 * MB),
    Kind(f"hookseal-go-{VERSION}.zip", None, "", 2.2 * MB),
    # Only on Linux is the static library cut down.
    Kind(f"hookseal-c-{VERSION}-*.tar.gz", None, "", None),
    Kind(f"hookseal-cli-{VERSION}-*.tar.gz", None, "", None),
)


def members(archive: bytes) -> dict[str, bytes]:
    if archive.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            return {name: zipped.read(name) for name in zipped.namelist() if not name.endswith("/")}
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        files = {member.name: file.read() for member in tar if member.isfile() and (file := tar.extractfile(member))}
    if "metadata.gz" in files:
        return {"metadata.gz": gzip.decompress(files["metadata.gz"]), **members(files["data.tar.gz"])}
    return files


def faults(package: Path) -> Iterator[str]:
    kind = next((kind for kind in KINDS if fnmatch(package.name, kind.name)), None)
    if kind is None:
        yield f"is not a package of version {VERSION}"
        return
    files = members(package.read_bytes())

    if kind.manifest:
        manifests = "\n".join(content.decode() for name, content in files.items() if fnmatch(name, kind.manifest))
        versions = [version.strip() for version in re.findall(kind.version, manifests, re.MULTILINE)]
        if versions != [VERSION]:
            yield f"states version {' and '.join(versions) or 'none'}, not {VERSION}"

    if kind.limit and IS_FOR_SHIPPING:
        limit = kind.limit + 2 * MB * max(0, sum(fnmatch(name, kind.per_platform) for name in files) - 1)
        if package.stat().st_size > limit:
            yield f"is over {limit / MB:g} MB"

    for name, content in files.items():
        yield from (f"{name} {fault}" for fault in linkage.faults(content))
        if IS_FOR_SHIPPING and (bytes(ROOT) + b"/build/" in content or bytes(ROOT) + b"/core" in content):
            yield f"{name} holds a path of the machine that built it"


def main(folder: Path) -> int:
    packages = sorted(path for path in folder.iterdir() if path.name != "SHA256SUMS")
    failed = 0
    for package in packages:
        found = list(faults(package))
        failed += bool(found)
        print(f"{package.stat().st_size / MB:6.2f} MB  {package.name}", *found, sep="\n           FAILED: ")
    print(f"packages: {len(packages) - failed} passed, {failed} failed")
    return 1 if failed or not packages else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    sys.exit(main(Path(sys.argv[1])))
