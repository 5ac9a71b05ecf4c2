"""What is particular to ASGI and WSGI. The suite in tests/adapters runs both under real servers."""

import asyncio
import functools
import hmac
import io
import wsgiref.validate

import django.conf
import fastapi
import flask
import hookseal
import hookseal.asgi
import hookseal.wsgi
import pytest
import werkzeug.test
from fastapi.middleware.cors import CORSMiddleware
from werkzeug.middleware.dispatcher import DispatcherMiddleware

BODY = b'{"type":"run.succeeded"}'
MIDDLEWARE = [hookseal.asgi.WebhookMiddleware, hookseal.wsgi.WebhookMiddleware]


async def asgi_app(scope, receive, send):
    await send({"type": "http.response.start", "status": 200})


def wsgi_app(environ, start_response):
    start_response("200 OK", [("content-type", "text/plain")])
    return [environ["wsgi.input"].read(1000)]


def call_asgi(app, path="/webhooks", headers=(), messages=None, **scope):
    messages = messages or [{"type": "http.request", "body": BODY}]
    pairs = ((name.encode(), value.encode()) for name, value in dict(headers).items())
    sent = []

    async def receive():
        return messages.pop(0)

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "POST", "path": path, "headers": pairs, "query_string": b"", **scope}
    asyncio.run(app(scope, receive, send))
    return sent


def call_wsgi(app, path="/webhooks", headers=None, **overrides):
    environ = werkzeug.test.create_environ(method="POST", headers=headers, data=BODY)
    environ.update(PATH_INFO=path.encode().decode("latin-1"), **overrides)
    body, status, _ = werkzeug.test.run_wsgi_app(app, environ, buffered=True)
    return int(status[:3]), b"".join(body)


@pytest.fixture(params=["asgi", "wsgi"])
def status_of(request):
    def status(verifier, requested="/webhooks", headers=None, root="", **options):
        if request.param == "asgi":
            app = hookseal.asgi.WebhookMiddleware(asgi_app, verifier, **options)
            return call_asgi(app, requested, headers or {}, root_path=root)[0]["status"]
        app = hookseal.wsgi.WebhookMiddleware(wsgi_app, verifier, **options)
        return call_wsgi(app, requested, headers, SCRIPT_NAME=root)[0]

    return status


@pytest.mark.parametrize(
    ("path", "root", "requested", "status"),
    [
        ("/", "", "", 401),
        ("/", "", "/anything", 401),
        ("/webhooks", "", "/", 200),
        ("/webhooks", "", "/webhooks-help", 200),
        ("/webhooks", "", "/webhooks_old", 200),
        ("/webhooks", "", "/admin/webhooks", 200),
        ("/webhooks", "", "/webhooks\n", 401),
        ("/webhooks", "", "/Webhooks", 401),
        ("/webhooks", "", "/webhooks/../other", 401),
        ("/webhooks/", "", "/webhooks", 401),
        ("webhooks", "", "/webhooks", 401),
        ("/a/b", "", "/a//b/c", 401),
        ("/a/b", "", "/a", 200),
        ("/événements", "", "/événements", 401),
        ("/webhooks", "/api", "/webhooks", 401),
        ("/api/webhooks", "/api", "/webhooks", 401),
        ("/webhooks", "/webhooks", "", 401),
    ],
)
def test_which_paths_are_covered(path, root, requested, status, status_of, verifier):
    assert status_of(verifier, requested, root=root, path=path) == status


@pytest.mark.filterwarnings("ignore:The `root_path` parameter")
@pytest.mark.parametrize("is_wrapped", [False, True], ids=["add_middleware", "wrapped"])
@pytest.mark.parametrize("requested", ["/webhooks", "/api/webhooks"])
def test_fastapis_own_root_path(is_wrapped, requested, verifier, sign):
    app = fastapi.FastAPI(root_path="/api")
    app.post("/webhooks")(lambda: None)
    if is_wrapped:
        app = hookseal.asgi.WebhookMiddleware(app, verifier, path="/webhooks")
    else:
        app.add_middleware(hookseal.asgi.WebhookMiddleware, verifier=verifier, path="/webhooks")
    assert call_asgi(app, requested)[0]["status"] == 401
    assert call_asgi(app, requested, sign(BODY))[0]["status"] == 200


def copying(app):
    return lambda scope, receive, send: app(dict(scope), receive, send)


def setting(app, **changes):
    async def layer(scope, receive, send):
        for key, value in changes.items():
            scope[key] = value
        await app(scope, receive, send)

    return layer


def api(**options):
    app = fastapi.FastAPI(**options)
    app.post("/webhooks")(lambda: None)
    app.post("/admin/webhooks")(lambda: None)
    return app


def with_inner_middleware():
    app = api()
    app.add_middleware(setting, root_path="/api")
    return app


FURTHER_IN = {
    "behind CORS": lambda: CORSMiddleware(api(root_path="/api")),
    "behind a closure that copies the scope": lambda: copying(CORSMiddleware(api(root_path="/api"))),
    "set by a middleware": lambda: setting(api(), root_path="/api"),
    "set inside the error middleware": with_inner_middleware,
    "a rewritten path": lambda: setting(api(), path="/webhooks"),
}


@pytest.mark.filterwarnings("ignore:The `root_path` parameter")
@pytest.mark.parametrize("kind", FURTHER_IN)
def test_a_root_path_further_in(kind, verifier, sign):
    app = hookseal.asgi.WebhookMiddleware(FURTHER_IN[kind](), verifier, path="/webhooks")
    assert [message.get("status") for message in call_asgi(app, "/api/webhooks")] == [401, None]
    assert [message.get("status") for message in call_asgi(app, "/api/webhooks", sign(BODY))] == [200, None]


def test_another_route_that_ends_alike_stays_open_and_shares_its_scope(verifier):
    inner, seen = api(), []
    inner.mount("/mounted", api())
    guarded = hookseal.asgi.WebhookMiddleware(inner, verifier, path="/webhooks")

    async def outer(scope, receive, send):
        await guarded(scope, receive, send)
        seen.append(scope["route"].path)

    assert [call_asgi(outer, path)[0]["status"] for path in ("/admin/webhooks", "/mounted/webhooks")] == [200, 200]
    assert seen == ["/admin/webhooks", "/webhooks"]


def test_flasks_root_path_is_a_folder_and_no_prefix(verifier):
    inner = functools.partial(lambda app, *request: asgi_app(*request), flask.Flask("app", root_path="/srv/webhooks"))
    assert call_asgi(hookseal.asgi.WebhookMiddleware(inner, verifier, path="/webhooks"), "/home")[0]["status"] == 200


def test_a_wsgi_layer_further_in_that_strips_a_prefix(verifier, sign):
    def strip(environ, start_response):
        if environ["PATH_INFO"].startswith("/api/"):
            environ["PATH_INFO"], environ["SCRIPT_NAME"] = environ["PATH_INFO"][4:], "/api"
        return wsgi_app(environ, start_response)

    app = hookseal.wsgi.WebhookMiddleware(
        DispatcherMiddleware(strip, {"/mounted": wsgi_app}), verifier, path="/webhooks"
    )
    assert call_wsgi(app, "/api/webhooks")[0] == 401
    assert call_wsgi(app, "/api/webhooks", sign(BODY)) == (200, BODY)
    assert [call_wsgi(app, path)[0] for path in ("/api/other", "/admin/webhooks", "/mounted/webhooks")] == [200] * 3


def test_an_error_on_another_route_comes_through(verifier):
    async def fail(scope, receive, send):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        call_asgi(hookseal.asgi.WebhookMiddleware(fail, verifier, path="/webhooks"), "/admin/webhooks")


def test_a_body_that_a_proxy_joined_under_uwsgi(verifier, sign):
    app = hookseal.wsgi.WebhookMiddleware(wsgi_app, verifier)
    assert call_wsgi(app, headers=sign(BODY), HTTP_TRANSFER_ENCODING="chunked") == (200, BODY)


def test_wsgi_headers_are_the_bytes_that_were_sent():
    options = {"scheme": {"header": "Sig", "signed": "{header:Topic}.{header:Content-Type}.{body}"}}
    signature = hmac.digest(b"a-secret", "café.text/plain.".encode() + BODY, "sha256").hex()
    app = hookseal.wsgi.WebhookMiddleware(wsgi_app, hookseal.Verifier("a-secret", **options))
    topic = "café".encode().decode("latin-1")
    assert call_wsgi(app, HTTP_SIG=signature, HTTP_TOPIC=topic, CONTENT_TYPE="text/plain", TOPIC="other")[0] == 200


def test_djangos_own_root_path(verifier, monkeypatch):
    app = hookseal.asgi.WebhookMiddleware(asgi_app, verifier, path="/webhooks")
    assert call_asgi(app, "/api/webhooks")[0]["status"] == 200
    monkeypatch.setattr(django.conf, "settings", django.conf.LazySettings())
    django.conf.settings.configure(FORCE_SCRIPT_NAME="/api")
    assert call_asgi(app, "/api/webhooks")[0]["status"] == 401


@pytest.mark.parametrize("middleware", MIDDLEWARE)
@pytest.mark.parametrize(
    "options",
    [
        {"path": "/hooks/{name}"},
        {"path": "/hooks/<name>"},
        {"path": "/hooks/:name"},
        {"path": "/hooks/*"},
        {"path": "^hooks$"},
        {"path": "https://example.com/hooks"},
        {"max_body_bytes": 0},
        {"max_body_bytes": 1.5},
    ],
    ids=str,
)
def test_a_bad_option(middleware, options, verifier):
    with pytest.raises(hookseal.ConfigError, match=next(iter(options))) as raised:
        middleware(None, verifier, **options)
    assert raised.value.code == "invalid_option"


@pytest.mark.parametrize("middleware", MIDDLEWARE)
@pytest.mark.parametrize("name", ["verifier", "max_body_bytes", "url", "on_refusal", "explain", "path"])
def test_an_option_of_the_wrong_type(middleware, name, verifier, secret):
    with pytest.raises(TypeError, match=name) as raised:
        middleware(None, **{"verifier": verifier, name: secret.encode()})
    assert secret not in str(raised.value)


def test_a_verifier_function_that_returns_something_else(status_of, secret, sign):
    with pytest.raises(TypeError, match="a Verifier or None, not str"):
        status_of(lambda request: secret, headers=sign(BODY))


def test_a_missing_url_is_the_applications_mistake(status_of):
    verifier = hookseal.Verifier("a-secret", provider="square")
    headers = hookseal.Signer("a-secret", provider="square").sign(BODY, url="https://example.com/in")
    assert status_of(verifier, headers=headers, url=lambda request: "https://example.com/in") == 200
    with pytest.raises(hookseal.ConfigError, match="url"):
        status_of(verifier, headers=headers)


def test_on_refusal_replaces_the_log(status_of, verifier, caplog):
    seen = []
    assert status_of(verifier, on_refusal=lambda error, request: seen.append((error, request))) == 401
    [(error, request)] = seen
    assert (type(error), error.code) == (hookseal.VerificationError, "missing_header")
    assert "/webhooks" in request.values()
    assert caplog.records == []

    status_of(verifier)
    assert caplog.record_tuples == [("hookseal", 30, f"Refused a webhook (missing_header): {error}")]


def test_a_body_that_was_read_never_verifies_as_an_empty_one(verifier, sign):
    headers = {**sign(b""), "content-length": str(len(BODY))}
    with pytest.raises(hookseal.ConfigError, match="ahead of any body parser"):
        call_asgi(MIDDLEWARE[0](asgi_app, verifier), headers=headers, messages=[{"type": "http.request"}])
    with pytest.raises(hookseal.ConfigError, match="ahead of any body parser"):
        call_wsgi(MIDDLEWARE[1](wsgi_app, verifier), headers=headers, **{"wsgi.input": io.BytesIO()})


def test_asgi_functions_may_be_async(verifier, sign):
    refusals = []

    async def find(scope):
        return verifier if scope["path"] == "/a" else None

    async def note(error, scope):
        refusals.append(error.code)

    app = hookseal.asgi.WebhookMiddleware(asgi_app, find, on_refusal=note)
    assert [call_asgi(app, path, sign(BODY))[0]["status"] for path in ("/a", "/b")] == [200, 401]
    assert refusals == ["unknown_endpoint"]


def test_an_asgi_app_gets_the_body_and_then_the_disconnect(verifier, sign):
    async def echo(scope, receive, send):
        await send(await receive())
        await send(await receive())

    messages = [{"type": "http.request", "body": BODY, "more_body": False}, {"type": "http.disconnect"}]
    app = hookseal.asgi.WebhookMiddleware(echo, verifier)
    assert call_asgi(app, headers=sign(BODY), messages=messages.copy()) == messages


def test_asgi_lifespan_passes_and_a_covered_websocket_does_not(verifier, caplog):
    app = hookseal.asgi.WebhookMiddleware(asgi_app, verifier, path="/webhooks")
    assert call_asgi(app, type="lifespan")[0]["status"] == 200
    assert call_asgi(app, "/chat", type="websocket")[0]["status"] == 200
    assert call_asgi(app, type="websocket") == [{"type": "websocket.close"}]
    assert "WebSocket" in caplog.text


@pytest.mark.filterwarnings("error")
def test_wsgi_follows_its_specification(verifier, sign):
    app = wsgiref.validate.validator(hookseal.wsgi.WebhookMiddleware(wsgiref.validate.validator(wsgi_app), verifier))
    assert call_wsgi(app, headers=sign(BODY)) == (200, BODY)
    assert call_wsgi(app)[0] == 401
    assert call_wsgi(app, headers={"webhook-challenge": "x"}) == (204, b"")
    assert call_wsgi(app, headers=sign(BODY), CONTENT_LENGTH="100") == (400, b"Request body incomplete\n")


def test_wsgi_reads_no_further_than_it_may(verifier, sign):
    app = hookseal.wsgi.WebhookMiddleware(wsgi_app, verifier, max_body_bytes=100)
    for environ, status, read in [
        ({"CONTENT_LENGTH": str(len(BODY))}, 200, len(BODY)),
        ({"CONTENT_LENGTH": "9" * 5000}, 413, 0),
        ({"CONTENT_LENGTH": "-1"}, 401, 0),
        ({"CONTENT_LENGTH": ""}, 401, 0),
        ({"CONTENT_LENGTH": "", "wsgi.input_terminated": True}, 413, 101),
    ]:
        stream = io.BytesIO(BODY + bytes(1000))
        assert call_wsgi(app, headers=sign(BODY), **environ, **{"wsgi.input": stream})[0] == status
        assert stream.tell() == read
