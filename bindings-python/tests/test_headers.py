import http.client
import io
from collections import OrderedDict
from types import MappingProxyType

import django.http.request
import hookseal
import pytest
import starlette.datastructures
import werkzeug.datastructures
import werkzeug.test

BODY = b'{"type":"run.succeeded"}'


def environ(pairs):
    return werkzeug.test.EnvironBuilder(method="POST", headers=pairs, data=BODY).get_environ()


def asgi(pairs):
    return [(name.encode(), value.encode()) for name, value in pairs]


def lists(pairs):
    return {name: [value for other, value in pairs if other == name] for name, _ in pairs}


def http_server(pairs):
    return http.client.parse_headers(io.BytesIO("".join(f"{name}: {value}\r\n" for name, value in pairs).encode()))


KEEP_REPEATS = {
    "pairs": list,
    "tuple of pairs": tuple,
    "pairs as lists": lambda pairs: [list(pair) for pair in pairs],
    "iterator": iter,
    "dict of lists": lists,
    "dict of tuples of bytes": lambda pairs: {name: tuple(lines) for name, lines in lists(asgi(pairs)).items()},
    "ASGI": asgi,
    "Starlette": lambda pairs: starlette.datastructures.Headers(raw=asgi(pairs)),
    "Werkzeug": werkzeug.datastructures.Headers,
    "http.server": http_server,
}
SHAPES = {
    **KEEP_REPEATS,
    "dict": dict,
    "dict of bytes": lambda pairs: dict(asgi(pairs)),
    "dict subclass": OrderedDict,
    "dict items": lambda pairs: dict(pairs).items(),
    "mapping": lambda pairs: MappingProxyType(dict(pairs)),
    "str subclass": lambda pairs: {type("Name", (str,), {})(name): value for name, value in pairs},
    "WSGI environ": environ,
    "Flask": lambda pairs: werkzeug.datastructures.EnvironHeaders(environ(pairs)),
    "Django": lambda pairs: django.http.request.HttpHeaders(environ(pairs)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_verifies(shape, secret, verifier, sign):
    pairs = [("host", "localhost"), *sign(BODY, id="evt_1").items()]
    assert verifier.verify(SHAPES[shape](pairs), BODY).id == "evt_1"
    assert verifier.explain(SHAPES[shape](pairs), BODY).code == "ok"
    assert hookseal.verify_webhook(secret, SHAPES[shape](pairs), BODY) is True
    assert hookseal.verify_webhook(secret, SHAPES[shape](pairs), BODY + b" ") is False


@pytest.mark.parametrize("shape", KEEP_REPEATS)
def test_repeated_lines_all_count(shape, verifier, sign):
    pairs = list(sign(BODY).items())
    other = ("webhook-signature", "v1,AAAA")
    assert verifier.verify(SHAPES[shape]([other, *pairs, other]), BODY)
    with pytest.raises(hookseal.VerificationError) as refusal:
        verifier.verify(SHAPES[shape]([*pairs, ("webhook-id", "other")]), BODY)
    assert refusal.value.code == "malformed_header"


def test_other_entries_are_ignored(verifier, sign):
    noise = {1: 2, None: None, "wsgi.input": object(), "\ud800": "\udfff", b"\xff": b"\xfe", "x": [1, [2]]}
    headers = {**noise, **sign(BODY)}
    assert verifier.verify(headers, BODY)
    assert verifier.verify([None, "ab", (), (1, 2, 3), *headers.items()], BODY)
    assert verifier.explain(headers, BODY).code == "ok"


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (True, "missing_header"),
        (1700000000.5, "missing_header"),
        (10**5000, "missing_header"),
        (-1, "malformed_header"),
        (None, "missing_header"),
        ([], "missing_header"),
        ("1\ud800", "malformed_header"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_that_is_not_text(value, code, secret, verifier, sign):
    headers = {**sign(BODY, timestamp=1700000000), "webhook-timestamp": value}
    with pytest.raises(hookseal.VerificationError) as refusal:
        verifier.verify(headers, BODY, now=1700000000)
    assert refusal.value.code == code
    assert hookseal.verify_webhook(secret, headers, BODY, now=1700000000) is False


@pytest.mark.parametrize("value", [1700000000, 1700000000.0, [1700000000]], ids=repr)
def test_a_whole_number_counts_as_its_digits(value, verifier, sign):
    headers = {**sign(BODY, str(2**64), 1700000000), "webhook-id": 2**64, "webhook-timestamp": value}
    assert verifier.verify(headers, BODY, now=1700000000).id == "18446744073709551616"


@pytest.mark.parametrize("headers", [None, 1, "webhook-id: 1", BODY, object()])
def test_what_is_not_headers_is_a_type_error(headers, verifier):
    with pytest.raises(TypeError, match="headers must be a mapping"):
        verifier.verify(headers, BODY)


def test_an_error_in_the_callers_own_code_comes_through(verifier):
    with pytest.raises(ZeroDivisionError):
        verifier.verify((1 / 0 for _ in "x"), BODY)
