"""What holds for `webhook` in every framework. The suite in tests/adapters runs each under a real server."""

import functools
import importlib

import fastapi
import flask
import hookseal
import pytest


@pytest.fixture(params=["aws", "django", "fastapi", "flask"])
def webhook(request):
    return importlib.import_module(f"hookseal.{request.param}").webhook


def test_without_brackets(webhook):
    with pytest.raises(hookseal.ConfigError, match=r"@webhook\(verifier\)"):
        webhook(lambda request, delivery: None)


def test_options_are_checked_at_once(webhook, verifier, secret):
    with pytest.raises(TypeError, match="verifier must be"):
        webhook(secret)
    with pytest.raises(TypeError, match="path"):
        webhook(verifier, path="/webhooks")
    with pytest.raises(hookseal.ConfigError, match="max_body_bytes"):
        webhook(verifier, max_body_bytes=0)


def test_on_a_class(webhook, verifier):
    with pytest.raises(TypeError, match="as_view"):
        webhook(verifier)(type("View", (), {}))


def passing(handler):
    return functools.wraps(handler)(lambda **keywords: handler(**keywords))


@pytest.mark.parametrize("between", [lambda handler: handler, passing], ids=["next to it", "another between"])
@pytest.mark.parametrize(
    ("framework", "make"),
    [
        ("fastapi", fastapi.FastAPI),
        ("fastapi", fastapi.APIRouter),
        ("flask", lambda: flask.Flask("app")),
        ("flask", lambda: flask.Blueprint("hooks", "app")),
    ],
    ids=["FastAPI", "APIRouter", "Flask", "Blueprint"],
)
def test_above_the_routes_decorator(framework, make, between, verifier):
    guard, app = importlib.import_module(f"hookseal.{framework}").webhook(verifier), make()
    with pytest.raises(hookseal.ConfigError, match="below the route's decorator"):
        guard(between(app.post("/webhooks")(lambda delivery=None: "open")))
