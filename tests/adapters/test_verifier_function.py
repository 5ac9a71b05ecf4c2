"""Whatever the function that finds the verifier does, the handler runs only for a genuine event."""

import client
from signing import SECRET, SECRET_B, signed

BODY = b"{}"


def test_it_throws(server):
    server.assert_failed(server.post("/endpoints/broken", signed(BODY), BODY), "the lookup failed")
    server.assert_accepts("/endpoints/a", BODY)


def test_it_returns_something_else(server):
    response = server.post("/endpoints/mistaken", signed(BODY), BODY)
    assert (response.status, server.handled()) == (500, [])
    assert SECRET[6:30] not in server.log() + response.body.decode()


def test_a_stranger_cannot_tell_which_endpoints_exist(server):
    known, unknown = (server.post(f"/endpoints/{name}", signed(BODY, SECRET_B), BODY) for name in ("a", "c"))
    assert (known.status, known.body) == (unknown.status, unknown.body)
    assert known.headers["content-type"] == unknown.headers["content-type"]


def test_no_handshake_is_answered_without_a_verifier(server):
    server.assert_refused(server.post("/endpoints/c", {"webhook-challenge": "a"}, BODY), "unknown_endpoint")


def test_the_limit_comes_first(server):
    for path in ("/endpoints/c", "/endpoints/broken"):
        server.assert_refused(server.declare(path, 1025), "body_too_large")
        response = client.post_chunked(server.port, path, signed(b""), [bytes(1025)])
        server.assert_refused(response, "body_too_large")
