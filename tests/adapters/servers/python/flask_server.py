"""Argument: `middleware` or `decorator`."""

import common
import hosts
from flask import Flask, request
from hookseal.flask import webhook
from hookseal.wsgi import WebhookMiddleware

app = Flask(__name__)
app.wsgi_app = common.protect(app.wsgi_app, WebhookMiddleware)


def handler(name=None, delivery=None):
    return common.handle(delivery or request.environ.get("hookseal.delivery"), request.get_data())


def by_receive(name):
    outcome = common.acknowledge(name, request.headers, request.get_data(), request.method)
    return outcome.body, outcome.status, outcome.headers


if common.USES_MIDDLEWARE:
    routes = {**dict.fromkeys(common.GUARDS, handler), "/acknowledged/{name}": by_receive}
else:
    routes = {route: webhook(**options)(handler) for route, options in common.GUARDS.items()}
    routes["/acknowledged/{name}"] = webhook(**common.ACKNOWLEDGED)(lambda name, delivery: common.note(delivery))
for route, view in {**routes, "/webhooks_status": lambda: "open"}.items():
    app.add_url_rule(route.replace("{name}", "<name>"), route, view, methods=common.METHODS, strict_slashes=False)

hosts.serve_wsgi(app)
