"""A guard for one Flask route.

@app.post("/webhooks")
@webhook(verifier)
def handle(delivery): ...
"""

from __future__ import annotations

import functools
import inspect
import io
from collections.abc import Callable, Iterator
from typing import Any

import flask
from werkzeug.exceptions import ClientDisconnected

from . import _handlers
from ._gate import DELIVERY_KEY, Function, Gate
from ._native import KEPT, Incoming
from ._streams import read_wsgi

__all__ = ["webhook"]


@_handlers.decorator
def webhook(handler: Function, make_gate: Callable[[_handlers.Adapt], Gate]) -> Function:
    _handlers.refuse_if_routed(handler, _routed_functions())
    gate, run, takes_delivery = make_gate(_synchronous), _synchronous(handler), _handlers.takes_delivery(handler)

    @functools.wraps(handler)
    def view(*arguments: Any, **keywords: Any) -> Any:
        request = flask.request._get_current_object()  # type: ignore[attr-defined]
        incoming = Incoming(request.environ, True, gate.limit, gate.explain)
        if (kept := getattr(request, "_cached_data", None)) is not None:
            incoming.take(kept, KEPT)
        elif incoming.wanted:
            read_wsgi(incoming, request.environ, request.stream, ClientDisconnected)
        method = request.environ["REQUEST_METHOD"]
        outcome = gate.judge(incoming, request, request.view_args or {}, request.query_string, method)

        if delivery := outcome.delivery:
            request.stream = io.BytesIO(delivery.body)
            request.environ[DELIVERY_KEY] = delivery
            if takes_delivery:
                keywords["delivery"] = delivery
            if (response := run(*arguments, **keywords)) is not None:
                return response
        return flask.Response(outcome.body or None, outcome.status, outcome.headers or None)

    return view


def _synchronous(function: Function) -> Function:
    if not inspect.iscoroutinefunction(function):
        return function
    return lambda *arguments, **keywords: flask.current_app.ensure_sync(function)(*arguments, **keywords)


def _routed_functions() -> Iterator[object]:
    for owner in _handlers.instances_of(flask.Flask, flask.Blueprint):
        yield from vars(owner).get("view_functions", {}).values()
        # A blueprint keeps each route in a closure until it is registered.
        for deferred in vars(owner).get("deferred_functions", ()):
            yield from (cell.cell_contents for cell in getattr(deferred, "__closure__", None) or ())
