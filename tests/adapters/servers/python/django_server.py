"""Arguments: `middleware` or `decorator`, and `asgi` or `wsgi`. Under ASGI the decorated views are async."""

import json
import sys

import common
import hookseal.asgi
import hookseal.wsgi
import hosts
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, JsonResponse
from django.urls import re_path
from django.views.decorators.csrf import csrf_exempt
from hookseal.django import webhook

IS_ASGI = "asgi" in sys.argv
PARSES_IN_DJANGO = IS_ASGI and not common.USES_MIDDLEWARE

settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    MIDDLEWARE=["django.middleware.csrf.CsrfViewMiddleware"] + [f"{__name__}.parse_early"] * PARSES_IN_DJANGO,
    ROOT_URLCONF=__name__,
    SECRET_KEY="for tests only",
    **({"DATA_UPLOAD_MAX_MEMORY_SIZE": None} if common.USES_MIDDLEWARE else {}),
)


def parse_early(get_response):
    def middleware(request):
        if request.path == "/parsed":
            json.load(request)
        return get_response(request)

    return middleware


def handler(request, name=None, delivery=None):
    delivery = delivery or (request.scope if IS_ASGI else request.META).get("hookseal.delivery")
    return JsonResponse(common.handle(delivery, request.body))


def by_receive(request, name):
    outcome = common.acknowledge(name, request.headers, request.body, request.method)
    return HttpResponse(outcome.body, status=outcome.status, headers=outcome.headers)


def guarded(view, options):
    async def async_view(request, **keywords):
        return view(request, **keywords)

    return webhook(**options)(async_view if IS_ASGI else view)


if common.USES_MIDDLEWARE:
    routes = {**dict.fromkeys(common.GUARDS, csrf_exempt(handler)), "/acknowledged/{name}": csrf_exempt(by_receive)}
else:
    routes = {route: guarded(handler, options) for route, options in common.GUARDS.items()}
    routes["/acknowledged/{name}"] = guarded(lambda request, name, delivery: common.note(delivery), common.ACKNOWLEDGED)
routes["/webhooks_status"] = csrf_exempt(lambda request: HttpResponse("open"))

# The suffix is what Django REST framework's routers add.
urlpatterns = [
    re_path("^" + route[1:].format(name=r"(?P<name>\w+)") + r"(?:\.\w+)?/?$", view) for route, view in routes.items()
]

if IS_ASGI:
    hosts.serve_asgi(
        common.protect(get_asgi_application(), hookseal.asgi.WebhookMiddleware), parses_early=not PARSES_IN_DJANGO
    )
else:
    hosts.serve_wsgi(common.protect(get_wsgi_application(), hookseal.wsgi.WebhookMiddleware))
