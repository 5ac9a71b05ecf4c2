"""A body that is empty or cut short is the sender's doing, and no error of the application's."""

import client
import pytest
from signing import signed

BODY = b'{"type":"run.succeeded"}'


def test_an_empty_forgery(server):
    server.assert_refused(server.post("/webhooks", signed(BODY), b""), "signature_mismatch")


def test_an_empty_chunked_forgery(server):
    response = client.post_chunked(server.port, "/webhooks", signed(BODY), [])
    if "empty_chunked" in server.entry.get("looks_consumed", []):
        server.assert_failed(response, "ahead of any body parser")
    else:
        server.assert_refused(response, "signature_mismatch")


@pytest.mark.parametrize("sent", [BODY, b""], ids=["midway", "before the body"])
@pytest.mark.parametrize("is_chunked", [False, True], ids=["declared", "chunked"])
def test_a_hang_up(server, is_chunked, sent):
    # What arrives is correctly signed, so only noticing the cut keeps it from the handler.
    framing = client.CHUNKED if is_chunked else {"content-length": len(sent) + 100}
    piece = client.chunk(sent) if is_chunked and sent else sent
    status = client.hang_up(server.port, "/webhooks", {**signed(sent), **framing}, piece)

    # Many servers write nothing to a sender that has closed its side.
    looks_consumed = not sent and "hang_up_before_body" in server.entry.get("looks_consumed", [])
    assert status in (None, 400, 500 if looks_consumed else 400)
    if not (looks_consumed or server.entry.get("server_buffers_body")):
        server.assert_logged("body_incomplete")
    server.assert_accepts("/webhooks", BODY)
