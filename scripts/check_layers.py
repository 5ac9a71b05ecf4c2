"""Fails on a Rust import that points to a later layer, and on a cycle between files.

Usage: check_layers.py SOURCE_FOLDER [LAYER...]
A layer is a module at the top of the crate, and may use only those before it. Without layers only cycles count.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

NOT_CODE = re.compile(r'//.*|"(?:\\[\s\S]|[^"\\])*"|\'(?:\\.|[^\'\\])\'|^#\[cfg\(test\)\]\n.*\{\n[\s\S]*', re.MULTILINE)
# An indented `use super` stays within its file: it belongs to a module that is written inline.
INLINE_IMPORT = re.compile(r"^ +(?:pub\S* )?use super::[^;]*;", re.MULTILINE)
PATH = re.compile(r"(?<![\w:])\w+::(?:\w+::)*(?:\{[^;]*\}(?=;)|\w+|\*)")


def module_of(file: Path, folder: Path) -> Module:
    parts = file.relative_to(folder).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts


def expanded(path: str) -> Iterator[str]:
    """Each path in a tree such as `a::{b, c::{d, e}}`."""
    innermost = re.search(r"((?:\w+::)*)\{([^{}]*)\}", path)
    if not innermost:
        yield from re.findall(r"[\w:]+", path)
        return
    flat = ",".join(innermost[1] + item.strip() for item in innermost[2].split(",") if item.strip())
    yield from expanded(path[: innermost.start()] + flat + path[innermost.end() :])


def resolved(path: str, importer: Module, modules: set[Module]) -> Module | None:
    """The file that a path leads to. Nothing if it leaves the crate."""
    names = path.split("::")
    if names[0] not in ("crate", "super", "self") and (*importer, names[0]) not in modules:
        return None
    module = importer
    for name in names:
        if name == "crate":
            module = ()
        elif name == "super":
            module = module[:-1]
        elif (*module, name) in modules:
            module = (*module, name)
        elif name != "self":
            break
    return module


def imports(file: Path, importer: Module, modules: set[Module]) -> set[Module]:
    code = INLINE_IMPORT.sub("", NOT_CODE.sub("", file.read_text()))
    targets = (resolved(path, importer, modules) for tree in PATH.findall(code) for path in expanded(tree))
    return {target for target in targets if target is not None and target != importer}


def faults(folder: Path, layers: list[str]) -> Iterator[str]:
    files = {module_of(file, folder): file for file in sorted(folder.rglob("*.rs"))}
    files = {module: file for module, file in files.items() if "tests" not in module}
    graph = {module: imports(file, module, set(files)) for module, file in files.items()}

    # The crate's root gathers all layers, and so comes last.
    ranks: dict[tuple[str, ...], int] = {(layer,): rank for rank, layer in enumerate(layers)}
    ranks[()] = len(layers)
    for module, used in graph.items() if layers else ():
        if module[:1] not in ranks:
            yield f"{files[module]} is in no layer. Add {module[0]} to the list in rules.mk."
            continue
        for target in sorted(used):
            if ranks.get(target[:1], 0) > ranks[module[:1]]:
                yield f"{files[module]} uses {files[target]}, which is in a later layer."
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as cycle:
        yield "These files use each other: " + " -> ".join(str(files[module]) for module in reversed(cycle.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]), sys.argv[2:])) or None)
