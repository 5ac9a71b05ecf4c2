"""Times one request through each framework, with no server: our decorator against the same route checked by hand."""

import io
from collections.abc import Callable, MutableMapping
from typing import Any

import fastapi
import flask
import hand_written
import hookseal
import hookseal.fastapi
import hookseal.flask
import werkzeug.test

from bench import KEY, VERIFIER, compare, request

SIZES = (256, 20480)


def fastapi_apps() -> dict[str, fastapi.FastAPI]:
    ours, by_hand = fastapi.FastAPI(), fastapi.FastAPI()

    @ours.post("/webhooks")
    @hookseal.fastapi.webhook(VERIFIER)
    async def guarded(delivery: hookseal.Delivery) -> None:
        pass

    @by_hand.post("/webhooks")
    async def checked(request: fastapi.Request) -> fastapi.Response:
        hand_written.verify(KEY, request.headers, await request.body())
        return fastapi.Response(status_code=204)

    return {"hookseal": ours, "stdlib": by_hand}


def flask_apps() -> dict[str, flask.Flask]:
    ours, by_hand = flask.Flask("ours"), flask.Flask("by_hand")

    @ours.post("/webhooks")
    @hookseal.flask.webhook(VERIFIER)
    def guarded(delivery: hookseal.Delivery) -> None:
        pass

    @by_hand.post("/webhooks")
    def checked() -> flask.Response:
        hand_written.verify(KEY, flask.request.headers, flask.request.get_data())
        return flask.Response(status=204)

    return {"hookseal": ours, "stdlib": by_hand}


def asgi_call(app: fastapi.FastAPI, headers: dict[str, str], body: bytes) -> Callable[[], bool]:
    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "method": "POST", "path": "/webhooks", "query_string": b"", "headers": pairs}
    sent: list[MutableMapping[str, Any]] = []

    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    async def send(message: MutableMapping[str, Any]) -> None:
        sent.append(message)

    def call() -> bool:
        sent.clear()
        # Nothing here waits, so one step runs the whole request and no event loop is timed.
        next(app(dict(scope), receive, send).__await__(), None)
        return bool(sent[0]["status"] == 204)

    return call


def wsgi_call(app: flask.Flask, headers: dict[str, str], body: bytes) -> Callable[[], bool]:
    environ = werkzeug.test.create_environ("/webhooks", method="POST", headers=headers, data=body)
    environ["wsgi.input_terminated"] = True
    statuses: list[str] = []

    def start_response(status: str, *rest: Any) -> Any:
        statuses.append(status)

    def call() -> bool:
        list(app({**environ, "wsgi.input": io.BytesIO(body)}, start_response))
        return statuses.pop().startswith("204")

    return call


if __name__ == "__main__":
    for size in SIZES:
        headers, body = request(size)
        headers["content-length"] = str(size)
        compare(
            "request_fastapi", size, **{name: asgi_call(app, headers, body) for name, app in fastapi_apps().items()}
        )
        compare("request_flask", size, **{name: wsgi_call(app, headers, body) for name, app in flask_apps().items()})
