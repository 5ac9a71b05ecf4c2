"""A guard for one Django view, sync or async. The view needs no CSRF token and no login.

@webhook(verifier)
def handle(request, delivery): ...
"""

from __future__ import annotations

import functools
import io
from collections.abc import Callable
from typing import Any

from asgiref.sync import async_to_sync, iscoroutinefunction, sync_to_async
from django.http import HttpRequest, HttpResponse  # type: ignore[import-untyped]

from . import _handlers
from ._gate import DELIVERY_KEY, Function, Gate
from ._native import CONSUMED, ENDED, KEPT, Delivery, Incoming, Outcome
from ._streams import read_wsgi, wire_bytes

__all__ = ["webhook"]


@_handlers.decorator
def webhook(handler: Function, make_gate: Callable[[_handlers.Adapt], Gate]) -> Function:
    is_async, takes_delivery = iscoroutinefunction(handler), _handlers.takes_delivery(handler)
    gate = make_gate(_asynchronous if is_async else _synchronous)

    def run(delivery: Delivery, request: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        plain = _plain(request)
        plain._body, plain._stream, plain.META[DELIVERY_KEY] = delivery.body, io.BytesIO(delivery.body), delivery
        return handler(request, *arguments, **({**keywords, "delivery": delivery} if takes_delivery else keywords))

    def view(request: Any, /, *arguments: Any, **keywords: Any) -> Any:
        incoming, query, method = _read(gate, _plain(request))
        outcome = gate.judge(incoming, request, keywords, query, method)
        return _response(outcome, outcome.delivery and run(outcome.delivery, request, arguments, keywords))

    async def async_view(request: Any, /, *arguments: Any, **keywords: Any) -> Any:
        incoming, query, method = _read(gate, _plain(request))
        outcome = await gate.judge_async(incoming, request, keywords, query, method)
        return _response(outcome, outcome.delivery and await run(outcome.delivery, request, arguments, keywords))

    guarded = functools.wraps(handler)(async_view if is_async else view)
    vars(guarded).update(csrf_exempt=True, login_required=False)
    return guarded


def _plain(request: Any) -> Any:
    """Django REST framework wraps Django's request in its own."""
    plain = getattr(request, "_request", request)
    if not isinstance(plain, HttpRequest):
        raise TypeError("@webhook(...) goes on a view function. For a class, put it around as_view().")
    return plain


def _read(gate: Gate, request: Any) -> tuple[Incoming, bytes, str]:
    """The body, the query and the method as they came. `request.body` has another limit, and misses chunks."""
    scope = getattr(request, "scope", None)
    incoming = Incoming(scope["headers"] if scope else request.META, not scope, gate.limit, gate.explain)
    # Under WSGI Django reads only a body whose length is declared.
    is_touched = request._read_started and (scope or incoming.declared is not None)
    if kept := getattr(request, "_body", None):
        incoming.take(kept, KEPT)
    elif is_touched and kept is None:
        incoming.take(b"", CONSUMED)
    elif not scope:
        read_wsgi(incoming, request.META, request.META["wsgi.input"])
    elif incoming.wanted:
        incoming.take(request.read(incoming.declared or incoming.wanted), ENDED)
    if scope:
        return incoming, request.META["QUERY_STRING"].encode(), scope["method"]
    return incoming, wire_bytes(request.META, "QUERY_STRING"), request.META["REQUEST_METHOD"]


def _response(outcome: Outcome, own: Any) -> Any:
    return HttpResponse(outcome.body, status=outcome.status, headers=outcome.headers) if own is None else own


def _synchronous(function: Function) -> Function:
    if not iscoroutinefunction(function):
        return function
    # What async_to_sync returns remembers an event loop, so it must not outlive the request.
    return lambda *arguments, **keywords: async_to_sync(function)(*arguments, **keywords)


def _asynchronous(function: Function) -> Function:
    return function if iscoroutinefunction(function) else sync_to_async(function)
