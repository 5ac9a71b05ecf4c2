"""Keeps one signed text from being cut into two requests.

The body may hold anything, so the text is read from each end towards it. Every part on the way gets a guard: a function
of the request's values that refuses them unless that part can stop in only one place.
"""

import re

from .json_text import BOM
from .refusal import Refusal, require
from .times import DATE_START, WIDTHS
from .urls import Url

METHODS = (b"GET", b"HEAD", b"POST", b"PUT", b"PATCH", b"DELETE", b"OPTIONS")


def is_word(part):
    return not part.startswith("{")


def is_free_text(part):
    return part == "{id}" or part.startswith("{header:")


def ends_a_number(part):
    return is_word(part) and not re.search(r"\A[0-9]|[0-9]\Z", part)


def guards(signed, unit):
    """In the order in which they are checked. None stands for a part that nothing can guard."""
    at = signed.index("{body}")
    for leads, run in ((True, signed[: at + 1]), (False, signed[at:][::-1])):
        for index, part in enumerate(run[:-1]):
            outer, inner = run[:index], run[index + 1 :]
            if part == "{time}" and unit in WIDTHS and not all(map(ends_a_number, outer[-1:] + inner[:1])):
                yield fits(lambda values: len(values["{time}"]) == WIDTHS[unit])
            elif part == "{method}" and not (leads and not outer and inner[0] == "{url}"):
                yield fits(lambda values: values["{method}"].upper() in METHODS)
            elif part == "{url}":
                yield url_guard(inner, unit, leads)
            elif is_free_text(part):
                yield text_guard(part, inner, unit, leads)


def fits(test):
    return lambda values: require(test(values), "signature_mismatch")


def lacks(part, pattern):
    return lambda values: require(not re.search(pattern, values[part]), "malformed_header")


def lacks_word(part, word, leads):
    """Read from the outside, the word must first show where it really is."""
    word = word.encode()

    def guard(values):
        value = values[part]
        is_first = (value + word).find(word) == len(value) if leads else (word + value).rfind(word) == 0
        require(is_first, "malformed_header")

    return guard


def url_guard(inner, unit, leads):
    neighbour = inner[0]
    if is_word(neighbour) and min(neighbour) <= " ":
        return lacks_word("{url}", neighbour, leads)
    if neighbour == "{url}" or is_free_text(neighbour):
        return None
    if leads and any(map(is_free_text, inner)):
        return query_guard(text_guard("{url}", inner, unit, leads))
    return fits(url_stays_out_of_json if leads else url_starts_once)


def query_guard(as_text):
    """The application chooses the URL up to its query, so only the query could take in part of what follows."""

    def guard(values):
        try:
            as_text({"{url}": Url.of(values["{url}"].decode()).query[1:].encode()})
        except Refusal as refusal:
            raise Refusal("signature_mismatch") from refusal

    return as_text and guard


def url_stays_out_of_json(values):
    return not re.search(rb"\{|\[\Z", values["{url}"]) and not re.match(rb'(?!\[)[!#-z|}~]+\{"', values["{body}"])


def url_starts_once(values):
    url = Url.of(values["{url}"].decode())
    return not url.query or str(url._replace(query="", fragment="")) not in url.query[1:]


def text_guard(part, inner, unit, leads):
    of_known_width = ("{method}", "{time}") if unit in WIDTHS else ("{method}",)
    touches = inner[0] not in of_known_width
    while inner[0] in of_known_width:
        inner = inner[1:]
    stop = inner[0]
    before_time = is_word(stop) and inner[1] == "{time}"
    if stop == "{time}" or before_time and unit not in WIDTHS:
        return lacks(part, DATE_START.encode())
    if stop == "{body}":
        return json_guard(part, leads)
    if not is_word(stop) or not touches and stop.isalnum():
        return None
    if touches and leads and before_time and len(stop.encode()) == 1:
        return lacks(part, re.escape(stop.encode()) + b"[0-9]{10}") if ends_a_number(stop) else None
    return lacks_word(part, stop, leads)


def json_guard(part, leads):
    """With nothing between a header and the body, only the body's outer bracket shows where they meet."""

    def guard(values):
        lacks(part, rb"[][{}]")(values)
        body = (values["{body}"].removeprefix(BOM) if leads else values["{body}"]).strip(b" \t\n\f\r")
        require(not body or (body[0] in b"{[" if leads else body[-1] in b"}]"), "signature_mismatch")

    return guard
