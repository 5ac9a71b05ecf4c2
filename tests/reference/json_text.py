"""JSON, parsed without losing the order, the repeats or the spelling of numbers."""

import json
import re

BOM = b"\xef\xbb\xbf"


class Literal(str):
    """A number, kept as it was written."""


class Members(list):
    """An object's pairs, in order, repeats included."""


def refuse_constant(name):
    raise ValueError(name)


DECODER = json.JSONDecoder(
    object_pairs_hook=Members, parse_int=Literal, parse_float=Literal, parse_constant=refuse_constant
)


def text_of(body):
    return body.removeprefix(BOM).decode(errors="surrogateescape")


def parsed(body):
    """None for a body that is not JSON."""
    try:
        return DECODER.decode(text_of(body))
    except (ValueError, RecursionError):
        return None


def only_member(body, path):
    """The value at a path such as `data.id` of a valid body, if no name on the way is repeated."""
    value = parsed(body)
    for name in path.split("."):
        try:
            [value] = [member for key, member in value if key.encode() == name.encode()] if is_object(value) else []
        except ValueError:
            return None
    return value


def is_object(value):
    return type(value) is Members


def value_after(mark, text):
    """The value that follows a punctuation mark, its own text, and the rest of the text."""
    found = re.match(rf"[ \t\r\n]*{mark}[ \t\r\n]*", text)
    if not found:
        raise ValueError(mark)
    value, end = DECODER.raw_decode(text, found.end())
    return value, text[found.end() : end], text[end:]


def first_member(body, path):
    """The value of the first member at a path, whatever follows it, or None."""
    name, _, deeper = path.partition(".")
    try:
        key, _, rest = value_after("{", text_of(body))
        while type(key) is str:
            value, written, rest = value_after(":", rest)
            if key.encode() == name.encode():
                return first_member(written.encode(), deeper) if deeper else value
            key, _, rest = value_after(",", rest)
    except (ValueError, RecursionError):
        pass
    return None
