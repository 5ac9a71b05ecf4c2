"""A guard for a Lambda function behind API Gateway (REST or HTTP), a function URL or a load balancer.

@webhook(verifier)
def handler(event, context, delivery): ...
"""

from __future__ import annotations

import base64
import functools
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from . import _handlers
from ._gate import Function, Gate
from ._native import CONSUMED, KEPT, Incoming, Outcome

__all__ = ["webhook"]

_Event = dict[str, Any]


@_handlers.decorator
def webhook(handler: Function, make_gate: Callable[[_handlers.Adapt], Gate]) -> Function:
    gate, takes_delivery = make_gate(lambda function: function), _handlers.takes_delivery(handler)

    @functools.wraps(handler)
    def guarded(event: _Event, context: object) -> Any:
        method = _method(event)
        headers = event.get("multiValueHeaders") or event.get("headers") or {}
        incoming = Incoming(headers, False, gate.limit, gate.explain)
        body = event.get("body")
        if body is None or isinstance(body, str):
            decode = base64.b64decode if event.get("isBase64Encoded") else str.encode
            incoming.take(decode(body or ""), KEPT)
        else:
            incoming.take(b"", CONSUMED)
        outcome = gate.judge(incoming, event, event.get("pathParameters") or {}, _query(event).encode(), method)

        if delivery := outcome.delivery:
            response = handler(event, context, **({"delivery": delivery} if takes_delivery else {}))
            if response is not None:
                return response
        return _response(outcome, event)

    return guarded


def _method(event: Any) -> str:
    try:
        method: str = event.get("httpMethod") or event["requestContext"]["http"]["method"]
    except (AttributeError, KeyError, TypeError):
        raise _handlers.mistake(
            "This event is not an HTTP request. Use a function URL, a load balancer or API Gateway's proxy integration."
        ) from None
    return method


def _is_load_balancer(event: _Event) -> bool:
    return "elb" in (event.get("requestContext") or {})


def _query(event: _Event) -> str:
    if "rawQueryString" in event:
        return event["rawQueryString"] or ""
    single = {name: [value] for name, value in (event.get("queryStringParameters") or {}).items()}
    parameters = event.get("multiValueQueryStringParameters") or single
    # A load balancer leaves names and values as they came. API Gateway's first format decodes them.
    encode: Callable[[str], str] = str if _is_load_balancer(event) else functools.partial(quote, safe="")
    return "&".join(f"{encode(name)}={encode(value)}" for name, values in parameters.items() for value in values)


def _response(outcome: Outcome, event: _Event) -> dict[str, Any]:
    response: dict[str, Any] = {"statusCode": outcome.status, "body": outcome.body.decode(), "isBase64Encoded": False}
    if _is_load_balancer(event):
        response["statusDescription"] = f"{outcome.status} {HTTPStatus(outcome.status).phrase}"
        # A load balancer reads headers only in the form in which it sent them.
        if "multiValueHeaders" in event:
            return {**response, "multiValueHeaders": {name: [value] for name, value in outcome.headers.items()}}
    return {**response, "headers": outcome.headers}
