"""What every middleware and decorator shares: its options, and the step from a body that is read to an outcome."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Callable, Mapping
from typing import Any

from ._errors import Error
from ._native import Incoming, Outcome, Verifier, checked_limit

DELIVERY_KEY = "hookseal.delivery"

Function = Callable[..., Any]
Parameters = Mapping[str, Any]


class Gate:
    """`adapt` makes one of the user's functions fit to be called on this host, as by moving it to a thread."""

    def __init__(
        self,
        verifier: Verifier | Function,
        max_body_bytes: int | None,
        url: str | Function | None,
        on_refusal: Function | None,
        explain: bool,
        adapt: Callable[[Function], Function] = lambda function: function,
    ) -> None:
        for name, value, wanted, fits in [
            ("verifier", verifier, "a Verifier or a function that returns one", isinstance(verifier, Verifier)),
            ("url", url, "a str or a function that returns one", url is None or isinstance(url, str)),
            ("on_refusal", on_refusal, "a function", on_refusal is None),
        ]:
            if not (fits or callable(value)):
                raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")
        if not isinstance(explain, bool):
            raise TypeError(f"explain must be bool, not {type(explain).__name__}")
        self.limit = checked_limit(max_body_bytes)
        self.explain = explain
        self.on_refusal = adapt(on_refusal) if on_refusal else _log_refusal
        self._verifier = _finder(verifier, adapt)
        self._url = _finder(url, adapt)

    def judge(self, incoming: Incoming, request: object, route: Parameters, query: bytes, method: str) -> Outcome:
        outcome = incoming.outcome
        if outcome is None:
            outcome = incoming.decide(self._verifier(request, route), self._url(request, route), query, method)
        if outcome.error:
            self.on_refusal(outcome.error, request)
        return outcome

    async def judge_async(
        self, incoming: Incoming, request: object, route: Parameters, query: bytes, method: str
    ) -> Outcome:
        outcome = incoming.outcome
        if outcome is None:
            verifier, url = await settled(self._verifier(request, route)), await settled(self._url(request, route))
            outcome = incoming.decide(verifier, url, query, method)
        if outcome.error:
            await settled(self.on_refusal(outcome.error, request))
        return outcome


async def settled(result: Any) -> Any:
    while hasattr(result, "__await__"):
        result = await result
    return result


def response_headers(outcome: Outcome) -> list[tuple[str, str]]:
    return [*outcome.headers.items(), *([("content-length", str(len(outcome.body)))] if outcome.body else [])]


def parameters_of(function: Function) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # Some built-in functions have no signature.
        return [inspect.Parameter("arguments", inspect.Parameter.VAR_POSITIONAL)]


def _finder(source: object, adapt: Callable[[Function], Function]) -> Callable[[object, Parameters], Any]:
    """A function gets the route's parameters that it names, and the request as its first if that is none of them."""
    if not callable(source):
        return lambda request, route: source
    function, parameters = adapt(source), parameters_of(source)
    names = [parameter.name for parameter in parameters]
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    first = names[0] if parameters and parameters[0].kind <= inspect.Parameter.VAR_POSITIONAL else None

    def find(request: object, route: Parameters) -> Any:
        named = {name: value for name, value in route.items() if takes_all or name in names}
        return function(**named) if first is None or first in named else function(request, **named)

    return find


def _log_refusal(error: Error, request: object) -> None:
    logging.getLogger("hookseal").warning("Refused a webhook (%s): %s", error.code, error)
