"""What a body or a URL may have been before something on the way changed it."""

import json
import re
from itertools import permutations, product

from .encoding import from_any_base64
from .json_text import BOM, DECODER, Literal, Members
from .urls import Url


def with_other_whitespace(body):
    with_lf = body.replace(b"\r\n", b"\n")
    for lines in (body, with_lf, with_lf.replace(b"\n", b"\r\n")):
        for ended in (lines, lines + b"\n", lines + b"\r\n", re.sub(rb"\r?\n\Z", b"", lines)):
            yield ended
            yield ended.removeprefix(BOM) if ended.startswith(BOM) else BOM + ended


def base64_decoded(body):
    decoded = from_any_base64(body.strip(b" \t\n\f\r").decode("latin-1"))
    return [] if decoded is None else [decoded]


def escape_units(pattern, text):
    def units(found):
        return "".join("\\u" + unit for unit in found[0].encode("utf-16-be").hex(" ", 2).split())

    return re.sub(pattern, units, text)


def minimal(text):
    return json.dumps(text, ensure_ascii=False)


STRING_STYLES = (
    minimal,  # JavaScript
    json.dumps,  # Python
    lambda text: escape_units("[<>&\u2028\u2029]", minimal(text)),  # Go
    lambda text: escape_units("[^\0-\x7f]", minimal(text)).replace("/", "\\/"),  # PHP
    lambda text: minimal(text).replace("/", "\\/"),  # PHP with JSON_UNESCAPED_UNICODE
)
LAYOUTS = ((",", ":", 0), (", ", ": ", 0), (",", ": ", 2), (",", ": ", 4))


def write(value, layout, quote, depth=0):
    if isinstance(value, Literal):
        return value
    if not isinstance(value, list):
        return quote(value)
    comma, colon, indent = layout
    if isinstance(value, Members):
        brackets, items = "{}", [quote(key) + colon + write(item, layout, quote, depth + 1) for key, item in value]
    else:
        brackets, items = "[]", [write(item, layout, quote, depth + 1) for item in value]
    inner, outer = ("\n" + " " * indent * level if indent and items else "" for level in (depth + 1, depth))
    return brackets[0] + inner + (comma + inner).join(items) + outer + brackets[1]


def reserialized(body):
    try:
        value = DECODER.decode(body.decode())
        texts = {write(value, layout, quote).encode() for layout, quote in product(LAYOUTS, STRING_STYLES)}
        if type(value) is list:
            # SendGrid ends a line after each event of a batch.
            for comma, quote in product((",\r\n", ",\n"), STRING_STYLES):
                texts.add(f"[{comma.join(write(event, LAYOUTS[0], quote) for event in value)}]".encode())
    except (ValueError, RecursionError):
        return []
    # Indenting deep JSON would cost the square of its depth.
    return [text + end for text in texts if len(text) <= 8 * len(body) for end in (b"", b"\n", b"\r\n")]


def urls(request):
    given = Url.of(request.url)
    targets = [Url.of(line).query for name in ("request_uri", "raw_uri", ":path") for line in request.lines(name)[:1]]
    as_requested = [*filter(None, targets), *("?" + line for line in request.lines("query_string"))][:1]
    schemes = (given.scheme, "http://" if given.scheme == "https://" else "https://")
    paths = (given.path, given.path[:-1] if given.path.endswith("/") else given.path + "/")
    for scheme, path, query in product(schemes, paths, (given.query, "", *as_requested)):
        yield str(given._replace(scheme=scheme, path=path, query=query))
    parameters = given.query[1:].split("&")
    for order in permutations(parameters) if len(parameters) <= 5 else [sorted(parameters)]:
        yield str(given._replace(query=given.query[:1] + "&".join(order)))
