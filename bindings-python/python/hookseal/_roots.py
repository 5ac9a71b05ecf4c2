"""Finds the prefixes that an application strips from a path after the middleware has seen it."""

from __future__ import annotations

import contextlib
import functools
import types
from collections.abc import Callable, MutableMapping
from typing import Any

_MAX_DEPTH = 32
_PATH_KEYS = {"path", "root_path", "PATH_INFO", "SCRIPT_NAME"}


def layers_with(app: object, attribute: str) -> list[Any]:
    """Those of `app` and the applications inside it that have this attribute of their own."""
    seen, level = {id(app): app}, [app]
    for _ in range(_MAX_DEPTH):
        inner = {id(each): each for layer in level for each in _wrapped_by(layer) if id(each) not in seen}
        seen.update(inner)
        level = list(inner.values())
    return [layer for layer in seen.values() if attribute in _attributes(layer)]


def _wrapped_by(layer: object) -> list[object]:
    held: list[object] = list(_attributes(layer).values())
    if type(layer) is types.MethodType:
        held = [layer.__self__]
    elif type(layer) is functools.partial:
        held = [layer.func, *layer.args, *layer.keywords.values()]
    elif type(layer) is types.FunctionType:
        for cell in layer.__closure__ or ():
            with contextlib.suppress(ValueError):  # The variable has no value yet.
                held.append(cell.cell_contents)
    # A router such as Channels' keeps its applications in a dict.
    held += [value for each in held if type(each) is dict for value in each.values()]
    return [each for each in held if callable(each) and not issubclass(type(each), type)]


def _attributes(layer: object) -> dict[str, Any]:
    """Asked in a way that wakes no lazy object."""
    try:
        attributes: dict[str, Any] = object.__getattribute__(layer, "__dict__")
    except (AttributeError, RuntimeError):
        return {}
    return attributes


class Moved(Exception):
    """A layer further in tried to move the request under the guarded path."""


class WatchedScope(dict[str, Any]):
    """Stands in for a scope or environ and passes on every change, except one that would bring it under the path.

    Starlette's mount is let through: its routes are other paths, like those under a router's prefix.
    """

    def __init__(self, scope: MutableMapping[str, Any], is_covered: Callable[[dict[str, Any]], bool]) -> None:
        super().__init__(scope)
        self._is_covered = is_covered
        self._original = scope
        self.has_moved = False

    def __setitem__(self, key: str, value: Any) -> None:
        self.update({key: value})

    def update(self, *others: Any, **more: Any) -> None:
        changes = dict(*others, **more)
        is_mount = "app_root_path" in changes
        if not is_mount and not _PATH_KEYS.isdisjoint(changes) and self._is_covered({**self, **changes}):
            self.has_moved = True
            raise Moved
        super().update(changes)
        self._original.update(changes)
