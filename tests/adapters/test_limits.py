"""A body over the limit gets a 413, and is not kept."""

import client
import pytest
from signing import signed

MIB = 1024 * 1024


@pytest.mark.parametrize("is_chunked", [False, True], ids=["declared", "chunked"])
def test_the_limit_is_exact(server, is_chunked):
    def send(body):
        headers = signed(body, event_id="evt_1")
        if is_chunked:
            return client.post_chunked(server.port, "/small", headers, [body[:600], body[600:]])
        return server.post("/small", headers, body)

    server.assert_delivered(send(b"x" * 1024), "evt_1", b"x" * 1024)
    server.assert_refused(send(b"x" * 1025), "body_too_large")


@pytest.mark.parametrize(("path", "size"), [("/small", MIB), ("/webhooks", 32 * MIB + 1)])
def test_a_declared_excess_is_refused_before_the_body(server, path, size):
    server.assert_too_large(server.declare(path, size), size)


@pytest.mark.parametrize("path", ["/small", "/webhooks"])
def test_a_flood_is_refused_under_a_memory_cap(server, path):
    # A server that stops reading must answer although the last chunk never comes.
    pieces = [client.chunk(bytes(MIB))] * 256 + [client.chunk(b"")] * server.entry.get("server_buffers_body", False)
    before = server.peak_memory()
    response = client.exchange(server.port, path, {**signed(b""), **client.CHUNKED}, pieces)
    server.assert_too_large(response, 256 * MIB)
    assert server.peak_memory() - before < 128 * MIB
    server.assert_accepts(path, b"{}")
