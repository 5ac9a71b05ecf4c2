"""An HTTP client that sends exactly the bytes it is given, to a port on loopback."""

import contextlib
import http.client
import select
import socket
import time
from typing import NamedTuple

TIMEOUT = 60
CHUNKED = {"transfer-encoding": "chunked"}


class Response(NamedTuple):
    status: int
    headers: dict
    body: bytes


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def begin(port, path, headers, method="POST"):
    """A connection on which the request's head has been sent. A list as a value is one line for each item."""
    lines = [f"{method} {path} HTTP/1.1"]
    for name, value in {"host": f"127.0.0.1:{port}", **headers}.items():
        lines += [f"{name}: {item}" for item in (value if isinstance(value, list) else [value])]
    connection = socket.create_connection(("127.0.0.1", port), TIMEOUT)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.sendall("\r\n".join([*lines, "", ""]).encode("latin-1"))
    return connection


def send_until_answered(connection, pieces, pause):
    with contextlib.suppress(ConnectionError):
        for piece in pieces:
            time.sleep(pause)
            rest = memoryview(piece)
            while rest:
                if select.select([connection], [connection], [], TIMEOUT)[0]:
                    return
                rest = rest[connection.send(rest) :]


def exchange(port, path, headers, pieces, method="POST", pause=0):
    with begin(port, path, headers, method) as connection:
        send_until_answered(connection, pieces, pause)
        with http.client.HTTPResponse(connection, method=method) as response:
            response.begin()
            received = {name.lower(): value for name, value in response.getheaders()}
            return Response(response.status, received, response.read())


def post(port, path, headers, body, method="POST"):
    return exchange(port, path, {**headers, "content-length": len(body)}, [body], method)


def post_chunked(port, path, headers, parts):
    """The pause makes each part reach the server on its own."""
    return exchange(port, path, {**headers, **CHUNKED}, map(chunk, [*parts, b""]), pause=0.02)


def hang_up(port, path, headers, piece):
    """Stops sending after `piece`, and gives the status if an answer still comes."""
    with begin(port, path, headers) as connection:
        connection.sendall(piece)
        connection.shutdown(socket.SHUT_WR)
        with contextlib.suppress(ConnectionError), http.client.HTTPResponse(connection) as response:
            response.begin()
            return response.status
    return None
