import hashlib

from ..encoding import to_base64
from .common import ID, explain, sign, verify
from .senders import JSON, SENDERS, TEXT_KEYS, URL, mac

TWILIO = SENDERS["twilio"]
MISMATCH = "signature_mismatch"
JSON_URL = f"{URL}&bodySHA256={hashlib.sha256(JSON).hexdigest()}"

# A form, and what follows the URL in the signed text.
FORMS = {
    "an empty form": (b"", ""),
    "names sort by byte": (b"b=1&Caller=2&CallSid=3&B=4", "B4CallSid3Caller2b1"),
    "a name sorts before a longer one": (b"ToZip=1&To=z", "TozToZip1"),
    "values sort, and repeats count once": (b"a=2&a=1&a=2", "a1a2"),
    "blank values count": (b"a=&b", "ab"),
    "escapes and plus signs": (b"a%20b=%C3%A9+%2B%26&c=x=y", "a b\u00e9 +&cx=y"),
    "a broken escape stays": (b"a=100%&b=%zz", "a100%b%zz"),
    "10000 fields": (b"&" * 9999 + b"a=1", "a1"),
}
# The URL that Twilio signed, and the one that the receiver gives.
PORTS = {
    "signed with 443": ("https://example.com:443/a", "https://example.com/a", "ok"),
    "signed with 80": ("http://example.com:80?a=b:1", "http://example.com?a=b:1", "ok"),
    "signed without its port": ("https://example.com/a", "https://example.com:8443/a", "ok"),
    "signed with its port": ("https://example.com:8443/a", "https://example.com:8443/a", "ok"),
    "an IPv6 host": ("https://[2001:db8::1]:443/a", "https://[2001:db8::1]/a", "ok"),
    "signed with another port": ("https://example.com:8443/a", "https://example.com/a", MISMATCH),
}
SMS = "https://example.com/sms"
SPELLINGS = {
    "an apostrophe that the client escaped": (SMS + "?name=O'Neil", SMS + "?name=O%27Neil", "ok"),
    "an apostrophe that the server decoded": (SMS + "?name=O%27Neil", SMS + "?name=O'Neil", "ok"),
    "a space that came as a plus": (SMS + "?q=a%20b", SMS + "?q=a+b", "ok"),
    "a plus is not an escaped plus": (SMS + "?q=a%2Bb", SMS + "?q=a+b", MISMATCH),
    "an escaped ampersand is no separator": (SMS + "?q=a&b=1", SMS + "?q=a%26b=1", MISMATCH),
    "the console's settings": (SMS, SMS + "#rc=2&rp=all", "ok"),
    "every setting": (SMS + "?a=1", SMS + "?a=1#ct=1000&rt=2000&tt=9000&rc=2&rp=ct,5xx&sni=y&e=sao-paulo", "ok"),
    "a fragment that is a word": (SMS, SMS + "#top", "ok"),
    "a parameter behind a hash sign": (SMS, SMS + "?#&Body=forged", MISMATCH),
    "a parameter behind the settings": (SMS + "?a=1", SMS + "?a=1#rc=2&Body=forged", MISMATCH),
    "a query that starts at a hash sign": (SMS, SMS + "#Body=forged", MISMATCH),
    "a value that runs on behind a hash sign": (SMS + "?a=1", SMS + "?a=1#0", MISMATCH),
    "a path and a query behind a hash sign": (SMS, SMS + "#rc=2/other?Body", MISMATCH),
    "a user and password": (SMS, "https://user:pw@example.com/sms", "ok"),
    "a password, a port and settings": (SMS + "?a=1", "https://u:p@example.com:8443/sms?a=1#rc=2", "ok"),
    "a host in capitals": (SMS, "HTTPS://Example.COM/sms", "ok"),
    "a path in capitals": (SMS, "https://example.com/SMS", MISMATCH),
    "no path": ("https://example.com/", "https://example.com", "ok"),
    "dots in the path": (SMS, "https://example.com/a/.././sms", "ok"),
    "a letter outside ASCII": (SMS + "/caf%C3%A9", SMS + "/caf\u00e9", "ok"),
    "the values of a name together": (SMS + "?7=x&a=1&a=3&b=2", SMS + "?a=1&b=2&a=3&7=x", "ok"),
    "a hash that only decoding shows": (JSON_URL, JSON_URL.replace("&body", "&%62ody"), MISMATCH),
}


def over(text, digest="sha1"):
    return [["X-Twilio-Signature", to_base64(mac(TEXT_KEYS[0], text.encode(), digest))]]


def cases():
    case = TWILIO.case
    for why, (form, text) in FORMS.items():
        yield case(verify, why, "ok", over(URL + text), body=form)
    for why, (signed, given, expect) in PORTS.items():
        yield case(verify, why, expect, over(signed), url=given, body=b"")
    yield case(verify, "10001 fields", MISMATCH, over(URL), body=b"&" * 10_000)
    yield case(verify, "a blank field added", MISMATCH, over(URL + "a1"), body=b"a=1&b=")
    yield case(verify, "a bad byte where U+FFFD was signed", MISMATCH, over(URL + "a\ufffd"), body=b"a=%FF")
    yield from json_bodies()
    yield from algorithms()


def url_cases():
    for why, (signed, given, expect) in SPELLINGS.items():
        yield TWILIO.case(verify, why, expect, over(signed), url=given, body=b"")
    signed = [["I-Twilio-Idempotency-Token", ID], *over(SMS)]
    yield TWILIO.case(sign, "signing as it is called", signed, url="https://u:p@example.com/sms#rc=2", body=b"")


def json_bodies():
    case = TWILIO.case
    yield case(verify, "JSON", "ok", over(JSON_URL), url=JSON_URL, body=JSON)
    yield case(verify, "JSON changed", MISMATCH, over(JSON_URL), url=JSON_URL, body=b"{}")
    yield case(verify, "JSON emptied", MISMATCH, over(JSON_URL), url=JSON_URL, body=b"")
    yield case(verify, "an empty hash", MISMATCH, over(URL + "&bodySHA256="), url=URL + "&bodySHA256=", body=JSON)
    typed = [*over(URL), ["Content-Type", "application/json"]]
    yield case(verify, "the content type does not select JSON", MISMATCH, typed, body=JSON)
    lookalike = JSON_URL.replace("&body", "&xbody")
    yield case(verify, "a longer name does not select JSON", MISMATCH, over(lookalike), url=lookalike, body=JSON)
    smuggled = JSON_URL.replace("&", "AccountSidAC1Body&") + "&From+1555"
    yield case(verify, "a signed form moved into the url", MISMATCH, over(smuggled), url=smuggled, body=JSON)
    respaced = JSON.replace(b":", b": ")
    yield case(explain, "JSON serialised again", "body_reserialized", over(JSON_URL), url=JSON_URL, body=respaced)
    yield case(sign, "signing JSON", [["I-Twilio-Idempotency-Token", ID], *over(JSON_URL)], url=JSON_URL, body=JSON)
    yield case(sign, "signing JSON under another hash", "invalid_option", url=JSON_URL, body=b"{}")
    yield case(explain, "the prefix left off", "secret_used_as_text", secrets=TEXT_KEYS[0][6:])


def algorithms():
    for why, (settings, digest, expect) in {
        "SHA-256": ("key=k_1,algorithm=HMAC_SHA256", "sha256", "ok"),
        "SHA-256 in other spelling": ("key=k_1, algorithm=hmac_sha256", "sha256", "ok"),
        "SHA-1 by name": ("key=k_1,algorithm=HMAC_SHA1", "sha1", "ok"),
        "no algorithm named": ("key=k_1", "sha1", "ok"),
        "SHA-1 where SHA-256 is announced": ("algorithm=HMAC_SHA256", "sha1", MISMATCH),
        "SHA-256 unannounced": ("", "sha256", MISMATCH),
        "an unknown algorithm": ("algorithm=none", "sha1", "malformed_header"),
    }.items():
        headers = [*over(URL, digest), ["X-Twilio-Webhooks-Signature-Settings", settings]]
        yield TWILIO.case(verify, why, expect, headers, body=b"")
