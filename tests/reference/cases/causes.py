"""What `explain` finds in a URL, a vendor's secret, a compressed body or another sender's headers."""

from ..encoding import to_base64
from .common import BODY, KEY, NOW, explain, sent
from .exceptions import gzipped
from .senders import JSON, SENDERS, TEXT_KEYS, URL, mac
from .twilio import over

UNKNOWN = "wrong_secret_or_body"
HOOK = "https://example.com/hook"
# The URL that was signed, and the one that the receiver gives.
URLS = {
    "http for https": (URL, URL.replace("https", "http")),
    "https for http": (URL.replace("https", "http"), URL),
    "a slash added": (URL, URL.replace("?", "/?")),
    "a slash removed": (HOOK + "/", HOOK),
    "a query added": (HOOK, URL),
    "a sorted query": (HOOK + "?b=1&c=3&a=2", HOOK + "?a=2&b=1&c=3"),
    "http and a slash": (HOOK, "http://example.com/hook/"),
}


def cases():
    for group in (urls, secrets, bodies, senders):
        yield from group()


def urls():
    for sender in (SENDERS["square"], SENDERS["hubspot"]):
        for why, (signed, given) in URLS.items():
            yield sender.case(explain, why, "url_differs", sender.headers(url=signed), url=given)
        yield sender.case(explain, "another host", UNKNOWN, url=URL.replace("example", "internal"))
    twilio, query = SENDERS["twilio"], "f=1&e=1&d=1&c=1&b=1&a=1"
    get = {"body": b"", "method": "GET"}
    yield twilio.case(explain, "it comes before an empty body", "url_differs", over(HOOK), url=HOOK + "/", **get)
    headers = [*over(f"{HOOK}?{query}"), ["REQUEST_URI", f"/hook?{query}"]]
    in_order = HOOK + "?" + "&".join(sorted(query.split("&")))
    yield twilio.case(explain, "a long query as in the request line", "url_differs", headers, url=in_order, **get)


def secrets():
    github, key = SENDERS["github"], TEXT_KEYS[0]
    yield github.case(explain, "a comment", "secret_has_comment", secrets=f"{key} # staging")
    yield github.case(explain, "quotes and a comment", "secret_has_comment", secrets=f'"{key}"\t# staging')
    yield github.case(explain, "a comment on the wrong secret", UNKNOWN, secrets="other # staging")
    for name, prefix in (("stripe", "sk_live_"), ("stripe", "rk_test_"), ("slack", "xoxb-"), ("github", "ghp_")):
        yield SENDERS[name].case(explain, prefix, "secret_wrong_kind", secrets=prefix + "abc")
    yield github.case(explain, "another vendor's API key", UNKNOWN, secrets="sk_live_abc")
    chosen = [["X-Hub-Signature-256", "sha256=" + mac("ghp_abc", JSON).hex()]]
    yield github.case(explain, "a secret that only looks like a token", "ok", chosen, secrets="ghp_abc")


def bodies():
    yield explain("Compressed after it was signed", "body_compressed", sent(), body=gzipped(BODY))
    yield explain("Inflated by a proxy", "body_compressed", [*sent(body=gzipped(BODY)), ["Content-Encoding", "gzip"]])
    yield explain("Signed as it was compressed", "ok", body=gzipped(BODY))
    yield explain("Another encoding", UNKNOWN, [*sent(body=b"x"), ["Content-Encoding", "identity"]])
    sendgrid = SENDERS["sendgrid"]
    batch = sendgrid.headers(b'[{"a":1,"b":[2,3]},\r\n{"a":4}]\r\n')
    yield sendgrid.case(explain, "a batch's line ends", "body_reserialized", batch, body=b'[{"a":1,"b":[2,3]},{"a":4}]')


def senders():
    other = "other_provider"
    yield explain("Bare hex in webhook-signature", other, [["Webhook-Signature", "ab" * 32]])
    yield explain("Standard headers given to GoCardless", other, sent(), provider="gocardless")
    proof = b'{"signature":{"timestamp":"%d","token":"t","signature":"00"}}' % NOW
    yield explain("A signature in the body", other, [], body=proof)
    yield explain(
        "A bearer token is nobody's signature",
        "missing_header",
        [["Authorization", "Bearer " + to_base64(KEY + bytes(7))]],
    )
