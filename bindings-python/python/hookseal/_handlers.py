"""What the `webhook` decorators share: their options, and the mistakes that they refuse when they are applied."""

from __future__ import annotations

import functools
import gc
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from ._errors import ConfigError
from ._gate import Function, Gate, parameters_of
from ._native import Verifier

Adapt = Callable[[Function], Function]


class Webhook(Protocol):
    def __call__(
        self,
        verifier: Verifier | Function,
        *,
        max_body_bytes: int | None = None,
        url: str | Function | None = None,
        on_refusal: Function | None = None,
        explain: bool = False,
    ) -> Callable[[Function], Function]:
        """Runs the handler only for a genuine event, with the Delivery as the keyword argument `delivery`.

        `verifier` and `url` may be functions, which get the request and the route's parameters that they name.
        `on_refusal` is called with the error and the request. If the handler returns None, the sender gets the success
        answer that its provider wants.
        """


def decorator(wrap: Callable[[Function, Callable[[Adapt], Gate]], Function]) -> Webhook:
    """Makes a framework's `webhook` from the function that wraps one of its handlers."""

    def webhook(
        verifier: Verifier | Function,
        *,
        max_body_bytes: int | None = None,
        url: str | Function | None = None,
        on_refusal: Function | None = None,
        explain: bool = False,
    ) -> Callable[[Function], Function]:
        if callable(verifier) and any(parameter.name == "delivery" for parameter in parameters_of(verifier)):
            raise mistake("Write @webhook(verifier), with the verifier in brackets.")
        make_gate = functools.partial(Gate, verifier, max_body_bytes, url, on_refusal, explain)
        make_gate()

        def decorate(handler: Function) -> Function:
            if inspect.isclass(handler) or not callable(handler):
                raise TypeError("@webhook(...) goes on a function. For a class, put it around as_view().")
            return wrap(handler, make_gate)

        return decorate

    webhook.__doc__, webhook.__module__, webhook.__qualname__ = Webhook.__call__.__doc__, wrap.__module__, "webhook"
    return webhook


def mistake(message: str) -> ConfigError:
    error = ConfigError(message)
    error.code = "invalid_option"
    return error


def takes_delivery(handler: Function) -> bool:
    return any(each.name == "delivery" or each.kind is each.VAR_KEYWORD for each in parameters_of(handler))


def instances_of(*kinds: type) -> Iterator[Any]:
    return (each for each in gc.get_objects() if issubclass(type(each), kinds))


def refuse_if_routed(handler: Function, routed: Iterable[object]) -> None:
    """A route decorator underneath has registered the bare function, which no wrapper made now can guard."""
    layers = [handler]
    while hasattr(layers[-1], "__wrapped__"):
        layers.append(layers[-1].__wrapped__)
    if any(each is layer for each in routed for layer in layers):
        raise mistake(
            "This function is already a route with no guard. Put @webhook(...) below the route's decorator, "
            "next to the function."
        )
