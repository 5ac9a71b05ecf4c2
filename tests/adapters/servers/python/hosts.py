"""The web servers, with what stands between them and the application: a mount, and a parser that comes too early."""

import json

from common import PORT


async def parse_stream(request, call_next):
    # Starlette replays a body read with request.json(), but not one read as a stream.
    json.loads(b"".join([part async for part in request.stream()]))
    return await call_next(request)


def serve_asgi(app, parses_early=True):
    import uvicorn
    from starlette.middleware.base import BaseHTTPMiddleware

    parse_first = BaseHTTPMiddleware(app, parse_stream) if parses_early else app

    async def route(scope, receive, send):
        if scope["path"].startswith("/mounted"):
            scope["root_path"] = "/mounted"
        await (parse_first if scope["path"] == "/parsed" else app)(scope, receive, send)

    uvicorn.run(route, host="127.0.0.1", port=PORT, lifespan="off", access_log=False)


def serve_wsgi(app):
    from gunicorn.app.base import BaseApplication
    from werkzeug.middleware.dispatcher import DispatcherMiddleware

    def parse_first(environ, start_response):
        if environ["PATH_INFO"] == "/parsed":
            json.load(environ["wsgi.input"])
        return app(environ, start_response)

    class Gunicorn(BaseApplication):
        def load_config(self):
            self.cfg.set("bind", f"127.0.0.1:{PORT}")
            self.cfg.set("threads", 4)
            self.cfg.set("control_socket_disable", True)

        def load(self):
            return DispatcherMiddleware(parse_first, {"/mounted": app})

    Gunicorn().run()
