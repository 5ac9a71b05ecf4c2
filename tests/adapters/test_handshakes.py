"""Each kind of handshake gets the answer that its vendor wants, and none reaches the handler."""

import json
from urllib.parse import quote, urlencode

import pytest
import vendors
from signing import signed


def test_an_echo_by_get_cannot_run_in_a_browser(server):
    challenge = "<script>alert('é')</script>"
    response = server.get("/providers/dropbox?challenge=" + quote(challenge, safe=""))
    server.assert_answered(response, 200, challenge.encode())
    assert response.headers["content-type"].startswith("text/plain")
    assert response.headers["x-content-type-options"] == "nosniff"


def test_an_echo_is_bounded(server):
    server.assert_refused(server.get("/providers/dropbox?challenge=" + "a" * 2001), "malformed_header")


def test_a_get_that_is_no_handshake(server):
    server.assert_refused(server.get("/providers/dropbox"), "missing_header")
    server.assert_refused(server.get("/providers/github?challenge=a"), "missing_header")


def test_meta_wants_its_verify_token(server):
    def subscribe(token):
        query = {"hub.mode": "subscribe", "hub.challenge": "1158201444", "hub.verify_token": token}
        return server.get("/providers/meta?" + urlencode(query))

    server.assert_answered(subscribe(vendors.VERIFY_TOKEN), 200, b"1158201444")
    server.assert_refused(subscribe("another"), "signature_mismatch")


def test_no_answer_to_x_can_be_sent_back_as_an_event(server):
    token = b"YWJj+/-_ZA=="
    response = server.get("/providers/x?crc_token=" + quote(token, safe=""))
    assert (response.status, json.loads(response.body)) == (200, {"response_token": vendors.x_signature(token)})
    assert response.headers["content-type"].startswith("application/json")
    forgery = server.post("/providers/x", {"X-Twitter-Webhooks-Signature": vendors.x_signature(token)}, token)
    assert (forgery.status, server.handled()) == (401, [])
    server.assert_refused(server.get("/providers/x?crc_token=" + quote('{"a":1}')), "malformed_header")


def test_zoom_is_answered_only_once_it_verifies(server):
    body = b'{"event":"endpoint.url_validation","payload":{"plainToken":"qgg8vlvZRS6UYooatFL8Aw"}}'
    response = server.post("/providers/zoom", vendors.zoom(body), body)
    token = "qgg8vlvZRS6UYooatFL8Aw"
    expected = {"plainToken": token, "encryptedToken": vendors.mac("zoom", token.encode()).hex()}
    assert (response.status, json.loads(response.body)) == (200, expected)
    server.assert_refused(server.post("/providers/zoom", vendors.zoom(b"{}"), body), "signature_mismatch")


@pytest.mark.parametrize(("provider", "status"), [("intercom", 200), ("github", 401)])
def test_by_head(server, provider, status):
    server.assert_answered(server.get(f"/providers/{provider}", method="HEAD"), status)


def test_slacks_unsigned_ssl_check(server):
    form = {"content-type": "application/x-www-form-urlencoded"}
    server.assert_answered(server.post("/providers/slack", form, b"ssl_check=1&token=abc"), 200)


def test_a_secret_that_is_handed_over_is_not_logged(server):
    response = server.post("/providers/asana", {"X-Hook-Secret": "handed-over-by-asana"}, b"")
    server.assert_answered(response, 200)
    assert response.headers["x-hook-secret"] == "handed-over-by-asana"
    token = b'{"verification_token":"secret_handed-over-by-notion"}'
    server.assert_answered(server.post("/providers/notion", vendors.JSON, token), 200)
    assert "handed-over" not in server.log()


def test_xero_wants_no_body_in_either_answer(server):
    body = b'{"events":[],"firstEventSequence":0,"lastEventSequence":0,"entropy":"ABC"}'
    server.assert_answered(server.post("/providers/xero", vendors.xero(body), body), 200)
    server.assert_answered(server.post("/providers/xero", vendors.xero(b"{}"), body), 401)
    server.assert_logged("signature_mismatch")


def test_the_endpoint_challenge_can_be_turned_off(server):
    response = server.post("/providers/no_challenge", {"webhook-challenge": "a-challenge"}, b"{}")
    assert "webhook-challenge-response" not in response.headers
    server.assert_refused(response, "missing_header")
    server.assert_accepts("/providers/no_challenge", b"{}", signed(b"{}"))
