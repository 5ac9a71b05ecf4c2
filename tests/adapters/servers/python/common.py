"""The routes and the handler's work, which are the same under every framework."""

import hashlib
import json
import logging
import os
import sys

import hookseal

logging.basicConfig()

PORT = int(os.environ["PORT"])
SECRET = os.environ["HOOKSEAL_SECRET"]
VERIFIER = hookseal.Verifier(SECRET)
ENDPOINTS = {"a": VERIFIER, "b": hookseal.Verifier(os.environ["HOOKSEAL_SECRET_B"]), "mistaken": SECRET}
VERIFIERS = json.loads(os.environ["VERIFIERS"])
PUBLIC_URL = "https://hooks.example.com/in"
METHODS = ["GET", "HEAD", "POST", "PUT"]
USES_MIDDLEWARE = "middleware" in sys.argv


def endpoint_verifier(request, name):
    if name == "broken":
        raise RuntimeError("the lookup failed")
    return ENDPOINTS.get(name)


def provider_verifier(request, name):
    return hookseal.Verifier(VERIFIERS[name]["secret"], **VERIFIERS[name]["options"])


GUARDS = {
    "/webhooks": {"verifier": VERIFIER},
    "/small": {"verifier": VERIFIER, "max_body_bytes": 1024},
    "/explained": {"verifier": VERIFIER, "explain": True},
    "/parsed": {"verifier": VERIFIER},
    "/endpoints/{name}": {"verifier": endpoint_verifier, "max_body_bytes": 1024},
    "/providers/{name}": {"verifier": provider_verifier, "url": PUBLIC_URL},
}
ACKNOWLEDGED = GUARDS["/providers/{name}"]


def middleware_options():
    def by_last_segment(find):
        return lambda request: find(request, (request.get("path") or request["PATH_INFO"]).rpartition("/")[2])

    for route, options in GUARDS.items():
        verifier = by_last_segment(options["verifier"]) if "{" in route else options["verifier"]
        yield {**options, "verifier": verifier, "path": route.removesuffix("/{name}")}


def protect(app, middleware):
    for options in middleware_options() if USES_MIDDLEWARE else ():
        app = middleware(app, **options)
    return app


def note(delivery):
    with open(os.environ["HANDLED_LOG"], "a") as log:
        log.write(f"{getattr(delivery, 'id', None) or '-'}\n")


def handle(delivery, reread):
    note(delivery)
    return {
        "id": delivery.id,
        "delivery_sha256": hashlib.sha256(delivery.body).hexdigest(),
        "reread_sha256": hashlib.sha256(reread).hexdigest(),
    }


def acknowledge(name, headers, body, method):
    outcome = provider_verifier(None, name).receive(headers, body, url=PUBLIC_URL, method=method)
    if outcome.delivery:
        note(outcome.delivery)
    return outcome
