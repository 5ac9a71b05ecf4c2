"""URLs and forms, with nothing normalised."""

import re
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

PARTS = re.compile(r"([^?#]*?://)?([^/?#]*@)?([^/?#]*?)(:[0-9]*)?(/[^?#]*)?(\?[^#]*)?(#.*)?", re.DOTALL)


class Url(NamedTuple):
    """Each part has its punctuation, so that together they are the URL."""

    scheme: str
    user: str
    host: str
    port: str
    path: str
    query: str
    fragment: str

    @classmethod
    def of(cls, text):
        return cls(*PARTS.fullmatch(text).groups(""))

    def __str__(self):
        return "".join(self)


def form_fields(form):
    """Pairs of bytes, in order."""
    fields = form.replace(b"+", b" ").split(b"&")
    return [tuple(map(unquote_to_bytes, field.partition(b"=")[::2])) for field in fields]
