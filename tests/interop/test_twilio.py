"""Twilio's forms and JSON, both ways. twilio.test.mjs has the URL's spellings, as Node's SDK accepts the most."""

import hashlib
from urllib.parse import urlencode

import hookseal
import pytest
from sdks import SECRET, URL
from twilio.request_validator import SIGNATURE_SETTINGS_HEADER, RequestValidator
from werkzeug.datastructures import MultiDict

VERIFIER = hookseal.Verifier(SECRET, provider="twilio")


@pytest.fixture
def twilio_requests(texts, events):
    """A URL, a body, the parameters that the SDK signs, and what it validates."""
    requests = []
    for text in texts:
        form = MultiDict([("To", "+1555"), (text[:5], text), ("ToZip", ""), ("Media", text[::-1]), ("Media", "1")])
        requests.append((URL, urlencode(list(form.items(multi=True))), form, form))
    for _, body in events:
        requests.append((f"{URL}&bodySHA256={hashlib.sha256(body.encode()).hexdigest()}", body, {}, body))
    return requests


def test_twilio_verifies_what_we_sign(twilio_requests):
    for url, body, _, validated in twilio_requests:
        signature = hookseal.Signer(SECRET, provider="twilio").sign(body, url=url)["x-twilio-signature"]
        assert RequestValidator(SECRET).validate(url, validated, signature)
        assert not RequestValidator(SECRET).validate(url + "&x", validated, signature)


@pytest.mark.parametrize("algorithm", [None, "HMAC_SHA1", "HMAC_SHA256"])
@pytest.mark.parametrize("port", ["", ":443"])
def test_we_verify_what_twilio_signs(algorithm, port, twilio_requests):
    settings = {SIGNATURE_SETTINGS_HEADER: f"key=k_1,algorithm={algorithm}"} if algorithm else {}
    for url, body, signed, _ in twilio_requests:
        signature = RequestValidator(SECRET).compute_signature(url.replace(".com", ".com" + port), signed, algorithm)
        headers = {"X-Twilio-Signature": signature, **settings}
        assert VERIFIER.verify(headers, body.encode(), url=url).id is None
        assert VERIFIER.receive(headers, body + " ", url=url).error.code == "signature_mismatch"
