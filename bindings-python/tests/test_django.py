import asyncio
import types

import django
import hookseal
import hookseal.asgi
import hookseal.wsgi
import pytest
from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpResponse
from django.test import AsyncClient, Client, RequestFactory, override_settings
from django.urls import path
from django.utils.decorators import method_decorator
from django.views import View
from django.views.decorators.http import require_POST
from hookseal.django import webhook
from test_middleware import call_asgi, call_wsgi

BODY = b'{"type":"run.succeeded"}'


@pytest.fixture(scope="module", autouse=True)
def project(tmp_path_factory):
    settings.configure(
        ALLOWED_HOSTS=["testserver"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path_factory.mktemp("db") / "db"}},
        MIDDLEWARE=["django.middleware.csrf.CsrfViewMiddleware"],
        ROOT_URLCONF=None,
        SECRET_KEY="for tests only",
    )
    django.setup()


@pytest.fixture(params=[Client, AsyncClient])
def post(request, sign):
    def post(view, is_signed=True, body=BODY, content_type="application/json"):
        urls = types.ModuleType("urls")
        urls.urlpatterns = [path("<name>", view)]
        with override_settings(ROOT_URLCONF=urls):
            headers = sign(body, "evt_1") if is_signed else {}
            response = request.param(enforce_csrf_checks=True).post("/a", body, content_type, headers=headers)
            response = asyncio.run(response) if request.param is AsyncClient else response
        return response.status_code, response.content if response.status_code == 200 else b""

    return post


def sync_view(request, name, delivery):
    return HttpResponse(f"{name} {delivery.id}")


async def async_view(request, name, delivery):
    return sync_view(request, name, delivery)


class SyncView(View):
    post = staticmethod(sync_view)


class AsyncView(View):
    post = staticmethod(async_view)


def query():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


@pytest.mark.parametrize("view", [sync_view, async_view, SyncView.as_view(), AsyncView.as_view()])
@pytest.mark.parametrize("is_async", [False, True], ids=["sync function", "async function"])
def test_each_kind_of_view_needs_no_csrf_token(view, is_async, post, verifier):
    def find(name):
        query()
        return {"a": verifier}[name]

    async def find_async(request, name):
        return {"a": verifier}[name]

    guarded = require_POST(webhook(find_async if is_async else find)(view))
    assert (post(guarded), post(guarded, is_signed=False)) == ((200, b"a evt_1"), (401, b""))


def test_method_decorator(post, verifier):
    view = method_decorator(webhook(verifier), name="dispatch")(type("Hooks", (SyncView,), {})).as_view()
    assert (post(view), post(view, is_signed=False)) == ((200, b"a evt_1"), (401, b""))


def test_directly_on_a_method(verifier):
    with pytest.raises(TypeError, match="as_view"):
        webhook(verifier)(sync_view)(SyncView(), RequestFactory().post("/"))


def test_the_view_can_read_a_form(post, verifier):
    view = webhook(verifier)(lambda request, name: HttpResponse(request.POST["text"]))
    assert post(view, body=b"text=a+b", content_type="application/x-www-form-urlencoded") == (200, b"a b")


def test_a_middleware_that_read_the_body_first(verifier, sign):
    view = webhook(verifier)(lambda request: None)
    kept, drained = (RequestFactory().post("/", BODY, "application/json", headers=sign(BODY)) for _ in range(2))
    assert kept.body == drained.read()
    assert view(kept).status_code == 204
    with pytest.raises(hookseal.ConfigError, match="ahead of any body parser"):
        view(drained)


@pytest.mark.parametrize("host", ["asgi", "wsgi"])
def test_the_middleware_recovers_from_a_lost_database_connection(host, verifier):
    losses = [True]

    def find(request):
        query()
        if losses and losses.pop():
            connection.connection.close()
            query()
        return verifier

    def call():
        if host == "wsgi":
            return call_wsgi(hookseal.wsgi.WebhookMiddleware(None, find))[0]
        return call_asgi(hookseal.asgi.WebhookMiddleware(None, sync_to_async(find)))[0]["status"]

    with pytest.raises(DatabaseError):
        call()
    assert call() == 401
