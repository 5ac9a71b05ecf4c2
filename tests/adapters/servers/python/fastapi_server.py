"""Arguments: `middleware`, or `decorator`; with `dependency` the handler has one, which moves the guard ahead of it."""

import sys

import common
import hosts
from fastapi import Depends, FastAPI, Request, Response
from hookseal.asgi import WebhookMiddleware
from hookseal.fastapi import webhook

app = FastAPI()
app.add_api_route("/webhooks_status", lambda: "open", methods=common.METHODS)


async def behind_middleware(request: Request):
    return common.handle(request.scope.get("hookseal.delivery"), await request.body())


async def plain(request: Request, delivery=None):
    return common.handle(delivery, await request.body())


async def read_body(request: Request):
    return await request.body()


def with_dependency(body: bytes = Depends(read_body), delivery=None):
    return common.handle(delivery, body)


async def by_receive(name: str, request: Request):
    outcome = common.acknowledge(name, request.headers, await request.body(), request.method)
    return Response(outcome.body, outcome.status, outcome.headers)


if common.USES_MIDDLEWARE:
    for options in common.middleware_options():
        app.add_middleware(WebhookMiddleware, **options)
    routes = {**dict.fromkeys(common.GUARDS, behind_middleware), "/acknowledged/{name}": by_receive}
else:
    handler = with_dependency if "dependency" in sys.argv else plain
    routes = {route: webhook(**options)(handler) for route, options in common.GUARDS.items()}
    routes["/acknowledged/{name}"] = webhook(**common.ACKNOWLEDGED)(common.note)
for route, endpoint in routes.items():
    app.add_api_route(route, endpoint, methods=common.METHODS)

hosts.serve_asgi(app)
