"""Users' own descriptions, with what their senders write spelt out."""

import base64
import hmac
import json

from .. import ecdsa, edwards
from ..encoding import to_base64, to_base64url
from .common import BODY, ID, NOW, PUBLIC, SEED, explain, sign, verify
from .exceptions import DATE, KEY, MALFORMED, MISMATCH, MISSING, OLD, RAW_KEY
from .senders import P256_PAIRS, URL, mac

TIME = {"header": "Time"}


def case(why, expect, scheme, text, headers=None, build=verify, **inputs):
    """`text` is what the sender signed. Its signature is in `Sig`, unless `headers` says otherwise."""
    headers = {"Sig": mac(KEY, text.encode().replace(b"BODY", BODY)).hex(), **(headers or {})}
    pairs = [[name, str(value)] for name, value in headers.items()]
    return build(why, expect, pairs, **{"secrets": KEY, "scheme": json.dumps({"header": "Sig", **scheme}), **inputs})


def cases():
    for group in (basics, keys_and_encodings, times, fields, other_parts, cuts):
        yield from group()


def basics():
    acme = {"label": "v1=", "signed": "{time}.{body}", "time": {"label": "t="}, "id": {"field": "id"}}
    body = b'{"id":"evt_1"}'
    new, old = (mac(key, f"{NOW}.".encode() + body).hex() for key in (KEY, OLD))

    def sent(why, expect, header=f"t={NOW},v1={new}", **inputs):
        return case(why, expect, acme, "", {"Sig": header}, **{"body": body, **inputs})

    yield case("Only a header", {"id": None, "id_signed": False, "timestamp": None, "body_signed": True}, {}, "BODY")
    yield case("No time, so no tolerance", "invalid_option", {}, "BODY", tolerance=300)
    yield case("An endpoint id", "invalid_option", {}, "BODY", endpoint_id="ep_a")
    yield case("A provider too", "invalid_option", {}, "BODY", provider="github")
    yield case("Null is not given", "ok", {"label": None, "time": None}, "BODY")
    yield case("The second of two headers", "ok", {"header": ["Other", "Sig"]}, "BODY", {"Other": "00"})
    yield sent("Genuine", {"id": "evt_1", "id_signed": True, "timestamp": NOW})
    yield sent("Any separator", "ok", f"v0=1; v1={old} v1={new},t={NOW}")
    yield sent("The second secret", {"key_index": 1}, secrets=[OLD, KEY])
    yield sent("The wrong secret", MISMATCH, secrets=OLD)
    yield sent("At the default tolerance", "ok", now=NOW + 300)
    yield sent("Past the default tolerance", "timestamp_too_old", now=NOW + 301)
    yield sent("A longer tolerance", "ok", now=NOW + 301, tolerance=600)
    yield sent("33 entries", MALFORMED, f"t={NOW},v1={new}" + ",x" * 31)
    yield sent("Explained", "body_whitespace_changed", build=explain, body=body + b"\n")
    scheme = json.dumps({"header": "Sig", "separator": "; ", **acme})
    yield sign("Signing", [["Sig", f"t={NOW}; v1={new}; v1={old}"]], secrets=[KEY, OLD], body=body, scheme=scheme)
    saved = "\ufeff" + json.dumps({"header": "Sig"}, indent=2).replace("\n", "\r\n") + "\r\n"
    yield verify("Saved by a Windows editor", "ok", [["Sig", mac(KEY, BODY).hex()]], secrets=KEY, scheme=saved)


def keys_and_encodings():
    def sent(why, expect, signature, secret=KEY, **scheme):
        return case(why, expect, scheme, "", {"Sig": signature}, secrets=secret)

    tag, raw_tag = mac(KEY, BODY), hmac.digest(RAW_KEY, BODY, "sha256").hex()
    for digest in ("sha1", "sha512"):
        yield sent(digest, "ok", mac(KEY, BODY, digest).hex(), algorithm=f"hmac-{digest}")
        yield sent(f"{digest} unasked", MISMATCH, mac(KEY, BODY, digest).hex())
    yield sent("hex in capitals", "ok", tag.hex().upper())
    yield sent("hex-lower in capitals", MISMATCH, tag.hex().upper(), encoding="hex-lower")
    yield sent("base64", "ok", to_base64(tag), encoding="base64")
    yield sent("base64 unpadded", MISMATCH, to_base64(tag).rstrip("="), encoding="base64")
    yield sent("base64url", "ok", to_base64url(tag), encoding="base64url")
    yield sent("A key in hex", "ok", raw_tag, RAW_KEY.hex(), key="hex")
    yield sent("A key in base64", "ok", raw_tag, to_base64(RAW_KEY), key="base64")
    yield sent("Two keys joined by a pipe", {"key_index": 1}, raw_tag, f"{SEED.hex()}|{RAW_KEY.hex()}", key="hex")
    yield sent("A key that is not hex", "invalid_secret", raw_tag, key="hex")
    yield sent("A key of zeros", "invalid_secret", raw_tag, "00" * 32, key="hex")

    private, public = P256_PAIRS[0]
    p256 = ecdsa.load(base64.b64decode(private), True)
    for algorithm, secret, signer in (
        ("ed25519", to_base64(PUBLIC), lambda text: edwards.sign(SEED, text).hex()),
        ("ecdsa-p256", public, lambda text: ecdsa.sign(p256, text).hex()),
    ):
        for count, expect in {0: "ok", 3: "ok", 4: MISMATCH}.items():
            signatures = ",".join([signer(b"other")] * count + [signer(BODY)])
            yield sent(
                f"{algorithm} after {count} others", expect, signatures, secret, algorithm=algorithm, key="base64"
            )
        yield sent(
            f"{algorithm} as an HMAC", MISMATCH, mac(secret, BODY).hex(), secret, algorithm=algorithm, key="base64"
        )


def times():
    def timed(why, expect, unit, time):
        scheme = {"signed": "{time}{body}", "time": {**TIME, "unit": unit}}
        return case(why, expect, scheme, f"{time}BODY", {"Time": time})

    yield timed("Milliseconds", {"timestamp": NOW}, "ms", NOW * 1000 + 999)
    yield timed("No time", MISSING, "s", "")
    for what, time in {
        "in UTC": DATE + "Z",
        "with nine digits of fraction": DATE + ".999999999Z",
        "ahead of UTC": "2027-05-11T07:16:40+05:30",
        "behind UTC": "2027-05-10T18:46:40-07:00",
    }.items():
        yield timed(f"A date {what}", {"timestamp": NOW}, "rfc3339", time)
    for what, time in {
        "no zone": DATE,
        "ten digits of fraction": DATE + ".0000000000Z",
        "an empty fraction": DATE + ".Z",
        "a space for the T": DATE.replace("T", " ") + "Z",
        "a small z": DATE + "z",
        "no colon in its zone": DATE + "+0000",
        "a zone of 24 hours": DATE + "+24:00",
        "30 February": "2027-02-30T00:00:00Z",
        "text after it": DATE + "Z{",
        "only digits": NOW,
    }.items():
        yield timed(f"A date with {what}", MALFORMED, "rfc3339", time)


def fields():
    scheme = {"time": {"field": "meta.at"}, "id": {"field": "data.id"}}
    for why, (expect, body) in {
        "Nested fields": ({"id": "e", "timestamp": NOW}, '{"data":{"id":"e"},"meta":{"at":NOW}}'),
        "No id in the body": ({"id": None, "id_signed": False}, '{"id":"e","meta":{"at":NOW}}'),
        "A stale time in the body": ("timestamp_too_old", '{"meta":{"at":7}}'),
        "No time in the body": (MALFORMED, '{"at":NOW}'),
        "Two times in the body": (MALFORMED, '{"meta":{"at":7},"meta":{"at":NOW}}'),
    }.items():
        body = body.replace("NOW", str(NOW))
        yield case(why, expect, scheme, body, body=body.encode())
    body = json.dumps({"id": "e", "at": DATE + "Z"})
    repeated = {"signed": "{id} {time} {body}", "time": {"field": "at", "unit": "rfc3339"}, "id": {"field": "id"}}
    yield case("Fields that are signed again", {"id": "e"}, repeated, f"e {DATE}Z {body}", body=body.encode())
    yield case("A signed field that is absent", MALFORMED, repeated, "  BODY")


def other_parts():
    unsigned, signed = {"id": {"header": "Id"}}, {"id": {"header": "Id"}, "signed": "{id}:{body}"}
    yield case("An id that is not signed", {"id": ID, "id_signed": False}, unsigned, "BODY", {"Id": ID})
    yield case("Such an id may be absent", {"id": None}, unsigned, "BODY")
    yield case("A signed id", {"id": ID, "id_signed": True}, signed, f"{ID}:BODY", {"Id": ID})
    yield case("A signed id may not be absent", MISSING, signed, ":BODY")
    yield case("A signed id changed", MISMATCH, signed, f"{ID}:BODY", {"Id": "x"})
    yield case(
        "An id signed by its header's name",
        {"id_signed": True},
        {**signed, "signed": "{header:id}:{body}"},
        "a:BODY",
        {"Id": "a"},
    )

    whole = {"signed": "{method}\n{url}\n{header:Content-Type}\n{body}"}
    text, typed = f"PUT\n{URL}\napplication/json\nBODY", {"Content-Type": "application/json"}
    yield case("A method, a url and a header", "ok", whole, text, typed, url=URL, method="PUT")
    yield case(
        "As CGI names the content type", "ok", whole, text, {"CONTENT_TYPE": "application/json"}, url=URL, method="PUT"
    )
    yield case("Another method", MISMATCH, whole, text, typed, url=URL)
    yield case("Another header value", MISMATCH, whole, text, {"Content-Type": "text/plain"}, url=URL, method="PUT")
    yield case("A signed header that is absent", MISSING, whole, text, url=URL, method="PUT")
    yield case("No url", "invalid_option", whole, text, typed, method="PUT")


def cuts():
    """In each pair, the sender's own request and then the same signed text cut in another place."""
    now, no_limit = str(NOW), {"tolerance": 9 * 10**9}
    for why, (signed, text, genuine, forged, code) in {
        "a time and the body": ("{time}{body}", now + "12", (None, now, "12"), (None, now[:-1], "012"), MISMATCH),
        "the body and a time": ("{body}{time}", "21" + now, (None, now, "21"), (None, now[1:], "211"), MISMATCH),
        "an id and a colon": ("{time}:{id}:{body}", now + ":a:b:c", ("a", now, "b:c"), ("a:b", now, "c"), MALFORMED),
        "a colon and an id": ("{time}:{body}:{id}", now + ":a:b:c", ("c", now, "a:b"), ("b:c", now, "a"), MALFORMED),
        "an id and two colons": ("{time}.{id}::{body}", now + ".a:::b", ("a", now, ":b"), ("a:", now, "b"), MALFORMED),
        "an id and JSON": ("{time}.{id}{body}", now + ".ab{}", ("ab", now, "{}"), ("a", now, "b{}"), MISMATCH),
        "JSON in an id": ("{time}.{id}{body}", now + ".a[[]]", ("a", now, "[[]]"), ("a[", now, "[]]"), MALFORMED),
        "an id and a time": (
            "{id}.{time}.{body}",
            f"a.b.{now}.{now}.c",
            ("a.b", now, now + ".c"),
            (f"a.b.{now}", now, "c"),
            MALFORMED,
        ),
    }.items():
        scheme = {"signed": signed, "time": TIME, "id": {"header": "Id"}}
        for title, expect, (id, time, body) in (("As sent", "ok", genuine), ("Cut anew", code, forged)):
            headers = {"Id": id or ID, "Time": time}
            yield case(f"{title}: {why}", expect, scheme, text, headers, body=body.encode(), **no_limit)
    scheme, text = {"signed": "{url}.{id}.{body}", "id": {"header": "Id"}}, URL + ".a.b.BODY"
    yield case("As sent: a url and an id", "ok", scheme, text, {"Id": "a"}, url=URL, body=b"b." + BODY)
    yield case("Cut anew: a url and an id", MISMATCH, scheme, text, {"Id": "b"}, url=URL + ".a")
