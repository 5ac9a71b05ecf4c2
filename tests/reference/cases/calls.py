"""Options, and the calls other than verify and explain."""

import hmac

from ..encoding import to_base64
from .common import (
    BODY,
    KEY,
    NOW,
    OTHER_KEY,
    OTHER_SECRET,
    PUBLIC,
    PUBLIC_KEY,
    SECRET,
    SEED,
    SIGNING_KEY,
    make_case,
    sent,
    sign,
    v1,
    v1a,
    v2a,
    verify,
)

STANDARD_NAMES = (
    "standard", "typizer", "lingo", "svix", "clerk", "resend", "openai", "anthropic", "replicate", "supabase",
)  # fmt: skip


def option_cases():
    for name in STANDARD_NAMES:
        yield verify(f"Provider {name}", "ok", provider=name)
    yield verify("An unknown provider", "invalid_option", provider="acme")
    yield verify("A provider in capitals", "invalid_option", provider="Standard")
    yield verify("An unknown provider's secret is not judged", "invalid_option", secrets="a!", provider="acme")
    yield verify("An unset secret comes before the provider", "invalid_secret", secrets="", provider="acme")
    yield verify("A bad secret comes before the tolerance", "invalid_secret", secrets="whsec_!", tolerance=-1)
    for what, tolerance in {"zero": 0, "minus one": -1, "a half": 0.5, "one and a half": 1.5}.items():
        yield verify(f"A tolerance of {what}", "invalid_option", tolerance=tolerance)
    yield verify("A whole tolerance written with a point", "ok", now=NOW + 600, tolerance=600.0)
    yield verify("A huge tolerance", "ok", now=NOW + 10**9, tolerance=10**9)
    yield verify("A huge tolerance is still a limit", "timestamp_too_old", now=NOW + 10**9 + 1, tolerance=10**9)
    yield verify("An endpoint id with a dot", "invalid_option", secrets=PUBLIC_KEY, endpoint_id="ep.1")
    yield verify("A shared secret ignores the endpoint id", "ok", endpoint_id="ep_a")
    yield verify("Options come before headers", "invalid_option", [], tolerance=-5)
    yield verify("A url and method that are not signed", "ok", url="https://example.com/hook", method="PUT")


def one_line_cases():
    def one_line(why, verified, headers, secret=SECRET, body=BODY, now=NOW):
        inputs = {"secret": secret, "headers": headers, "body_base64": to_base64(body), "now": now}
        return {"why": why, "op": "verify_webhook", **inputs, "expect": {"verified": verified}}

    yield one_line("Genuine", True, sent())
    yield one_line("The svix set", True, sent(prefix="svix"))
    yield one_line("A body that is not UTF-8", True, sent(body=b"\xff\0"), body=b"\xff\0")
    yield one_line("An empty body", True, sent(body=b""), body=b"")
    yield one_line("Two secrets in quotes", True, sent(), f'"{OTHER_SECRET}|{SECRET}"\n')
    yield one_line("A public key", True, sent(v1a()), PUBLIC_KEY)
    yield one_line("At the default tolerance", True, sent(), now=NOW + 300)
    yield one_line("Too old", False, sent(), now=NOW + 301)
    yield one_line("Too new", False, sent(), now=NOW - 301)
    yield one_line("A changed body", False, sent(), body=b"{}")
    yield one_line("The wrong secret", False, sent(), OTHER_SECRET)
    yield one_line("An empty secret", False, sent(key=b""), "")
    yield one_line("A broken secret", False, sent(), "whsec_\u00e9\0!")
    yield one_line("A bad secret after a good one", False, sent(), SECRET + "|!")
    yield one_line("A signing key", False, sent(v1a()), SIGNING_KEY)
    yield one_line("No headers", False, [])
    yield one_line("A malformed timestamp", False, sent(time="x"))


def signer_cases():
    as_text = sent(key=SECRET.encode())
    yield sign("One secret", sent())
    yield sign("An empty body", sent(body=b""), body=b"")
    yield sign("A body that is not UTF-8", sent(body=b"\xff\0"), body=b"\xff\0")
    yield sign("An entry for each secret", sent(f"{v1(OTHER_KEY)} {v1()}"), secrets=[OTHER_SECRET, SECRET])
    yield sign("Secrets joined by a pipe", sent(f"{v1()} {v1(OTHER_KEY)}"), secrets=f"{SECRET}|{OTHER_SECRET}")
    yield sign("The svix provider sends the webhook set", sent(), provider="svix")
    yield sign("standard-text", as_text, provider="standard-text")
    yield sign("polar decodes what it can", sent(), provider="polar")
    yield sign("polar takes the rest as text", sent(key=b"a b"), secrets="a b", provider="polar")
    yield sign("v1a", sent(v1a()), secrets=SIGNING_KEY)
    yield sign("v1a with a key of 64 bytes", sent(v1a()), secrets="whsk_" + to_base64(SEED + PUBLIC))
    yield sign("v2a", sent(v2a("ep_a")), secrets=SIGNING_KEY, endpoint_id="ep_a")
    yield sign("v1 and v2a", sent(f"{v1()} {v2a('ep_a')}"), secrets=[SECRET, SIGNING_KEY], endpoint_id="ep_a")
    yield {**sign("It makes an id and takes the clock", "ok", id=None, time=None), "varies": True}
    yield sign("32 secrets", sent(" ".join([v1(b"\1")] * 32)), secrets=["whsec_AQ"] * 32)
    for why, secrets in {
        "33 secrets": ["whsec_AQ"] * 33,
        "No secret": [],
        "An unset secret": "undefined",
        "A public key": PUBLIC_KEY,
        "A signing key of 33 bytes": "whsk_" + to_base64(SEED + b"\1"),
        "A signing key whose halves disagree": "whsk_" + to_base64(SEED + PUBLIC[::-1]),
        "An all-zero seed": "whsk_" + to_base64(bytes(32)),
    }.items():
        yield sign(why, "invalid_secret", secrets=secrets)
    yield sign("An unknown provider", "invalid_option", provider="acme")
    yield sign("An endpoint id with a dot", "invalid_option", secrets=SIGNING_KEY, endpoint_id="a.b")
    yield sign("An id of 1024 bytes", sent(id="i" * 1024), id="i" * 1024)
    for what, message_id in {
        "a dot": "a.b",
        "nothing in it": "",
        "a line break": "a\r\nx-evil: 1",
        "a leading space": " a",
        "a trailing space": "a ",
        "a letter outside ASCII": "\u00fc",
        "1025 bytes": "i" * 1025,
    }.items():
        yield sign(f"An id with {what}", "invalid_option", id=message_id)
    for what, time in {"first": 1, "last": 10**15 - 1}.items():
        yield sign(f"The {what} timestamp", sent(time=time), time=time)
    for what, time in {"zero": 0, "minus one": -1, "16 digits": 10**15}.items():
        yield sign(f"A timestamp of {what}", "invalid_option", time=time)


def challenge_cases():
    def answered(why, version, key, secrets=SECRET, challenge="c_91xk", **options):
        mac = hmac.digest(hmac.digest(key, b"wev-v1", "sha256"), challenge.encode(), "sha256")
        expect = {"response": f"{version},{to_base64(mac)}"}
        return make_case("challenge", why, expect, secrets, options, challenge=challenge)

    yield answered("A shared secret", "v1", KEY)
    yield answered("The first key answers", "v1", OTHER_KEY, [OTHER_SECRET, SECRET])
    yield answered("A shared secret ignores the endpoint id", "v1", KEY, endpoint_id="ep_a")
    yield answered("Base64 is not decoded", "v1", KEY, challenge="aGVsbG8=")
    yield answered("The text is taken as given", "v1", KEY, challenge=" \u00e9\t")
    yield answered("An empty challenge", "v1", KEY, challenge="")
    yield answered("A delivery's text gets no delivery's signature", "v1", KEY, challenge=f"msg.{NOW}.{{}}")
    yield answered("standard-text", "v1", SECRET.encode(), provider="standard-text")
    yield answered("polar", "v1", KEY, provider="polar")
    yield answered("A public key", "v2a", PUBLIC + b".ep_a", PUBLIC_KEY, endpoint_id="ep_a")
    yield make_case("challenge", "No endpoint id", "invalid_option", [PUBLIC_KEY, SECRET], {}, challenge="c")
    yield make_case("challenge", "An unset secret", "invalid_secret", "", {}, challenge="c")
