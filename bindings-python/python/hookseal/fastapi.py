"""A guard for one FastAPI route.

@app.post("/webhooks")
@webhook(verifier)
async def handle(delivery: hookseal.Delivery): ...
"""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from fastapi import BackgroundTasks, Depends, Request, Response, UploadFile, params
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.utils import get_typed_return_annotation, get_typed_signature
from pydantic.fields import FieldInfo
from starlette.routing import Route

from . import _handlers
from ._gate import DELIVERY_KEY, Function, Gate
from ._native import CONSUMED, KEPT, Incoming, Outcome
from ._streams import read_asgi

__all__ = ["webhook"]

_OUTCOME = "hookseal_outcome"
_REQUEST = "hookseal_request"


@_handlers.decorator
def webhook(handler: Function, make_gate: Callable[[_handlers.Adapt], Gate]) -> Function:
    _handlers.refuse_if_routed(handler, (vars(route).get("endpoint") for route in _handlers.instances_of(Route)))
    gate, run, takes_delivery = make_gate(_asynchronous), _asynchronous(handler), _handlers.takes_delivery(handler)
    own = _own_parameters(handler)

    async def judge(request: Request) -> Outcome:
        return await _genuine(gate, request)

    # As the first dependency the guard runs before the handler's own. One costs more than the check, so a handler
    # that gives FastAPI nothing to run or parse goes without.
    request_name = next((each.name for each in own if _is_a(each, Request)), _REQUEST)
    if not all(map(_is_plain, own)):
        added = [inspect.Parameter(_OUTCOME, inspect.Parameter.KEYWORD_ONLY, default=Depends(judge))]
    elif request_name == _REQUEST:
        added = [inspect.Parameter(_REQUEST, inspect.Parameter.KEYWORD_ONLY, annotation=Request)]
    else:
        added = []

    @functools.wraps(handler)
    async def endpoint(*arguments: Any, **keywords: Any) -> Any:
        outcome = keywords.pop(_OUTCOME, None) or await _genuine(gate, keywords[request_name])
        keywords.pop(_REQUEST, None)
        if takes_delivery:
            keywords["delivery"] = outcome.delivery
        response = await run(*arguments, **keywords)
        return _response(outcome) if response is None else response

    # A method's `self` stays first, so that binding removes it.
    parameters = sorted([*added, *own], key=lambda each: each.kind)
    signature = inspect.Signature(parameters, return_annotation=get_typed_return_annotation(handler))
    vars(endpoint)["__signature__"] = signature
    return endpoint


async def _genuine(gate: Gate, request: Request) -> Outcome:
    """Raises any other outcome, so that a guarded function stops a forgery even when it is used as a dependency."""
    scope = request.scope
    incoming = Incoming(scope["headers"], False, gate.limit, gate.explain)
    if hasattr(request, "_body"):
        incoming.take(request._body, KEPT)
    elif request._stream_consumed:
        incoming.take(b"", CONSUMED)
    await read_asgi(incoming, request.receive)
    outcome = await gate.judge_async(incoming, request, request.path_params, scope["query_string"], scope["method"])
    if (delivery := outcome.delivery) is None:
        raise _Answered(outcome, request)
    request._body, scope[DELIVERY_KEY] = delivery.body, delivery
    return outcome


def _response(outcome: Outcome) -> Response:
    return Response(outcome.body, outcome.status, outcome.headers or None)


class _Answered(Exception):
    """Brings its own exception handler, since FastAPI would wrap an HTTPException in JSON."""

    def __init__(self, outcome: Outcome, request: Request) -> None:
        self.outcome = outcome
        by_class, _ = request.scope["starlette.exception_handlers"]
        by_class[_Answered] = _Answered.respond

    @staticmethod
    async def respond(request: Request, answered: "_Answered") -> Response:
        return _response(answered.outcome)


def _asynchronous(function: Function) -> Function:
    if inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(inspect.unwrap(function)):
        return function
    return lambda *arguments, **keywords: run_in_threadpool(functools.partial(function, *arguments, **keywords))


def _own_parameters(handler: Function) -> list[inspect.Parameter]:
    """Those that FastAPI is to fill in."""
    own = []
    for each in get_typed_signature(handler).parameters.values():
        if _is_a(each, UploadFile) or any(isinstance(marker, params.Form) for marker in _markers(each)):
            raise _handlers.mistake(
                f"FastAPI parses the form for {each.name!r} before any guard, and keeps no copy to verify. "
                "Take `request: Request` and call `await request.form()` in the handler."
            )
        if each.name != "delivery" and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            own.append(each if each.name == "self" else each.replace(kind=each.KEYWORD_ONLY))
    return own


def _markers(parameter: inspect.Parameter) -> list[object]:
    annotation = parameter.annotation
    return [parameter.default, *(get_args(annotation)[1:] if get_origin(annotation) is Annotated else ())]


def _is_a(parameter: inspect.Parameter, *kinds: type) -> bool:
    annotation = parameter.annotation
    return get_origin(annotation) is None and inspect.isclass(annotation) and issubclass(annotation, kinds)


def _is_plain(parameter: inspect.Parameter) -> bool:
    is_text = parameter.annotation in (parameter.empty, str)
    has_marker = isinstance(parameter.default, (params.Depends, FieldInfo))
    return not has_marker and (is_text or _is_a(parameter, Request, Response, BackgroundTasks))
