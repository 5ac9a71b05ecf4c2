"""Usage: python -m differential.recut COUNT   Looks for a signed text that two different requests share.

The reference and the core could agree on a rule that leaves a cut open. This tries every cut of awkward texts.
"""

import json
import random
import re
import sys
from contextlib import suppress

from reference.providers import custom
from reference.refusal import Refusal

from .descriptions import random_description

ADDRESS = "https://example.com/in"
TIMES = {"s": "1810000000", "ms": "1810000000000", "rfc3339": "2027-05-11T01:46:40Z"}
# What HTTP lets a sender put in each place. The application chooses the URL up to its query.
SHAPES = {
    "{body}": r"(?s).*",
    "{time}": r"[1-9][0-9]{0,14}|[0-9-]{10}T[0-9:]{8}Z",
    "{method}": r"[A-Z]+",
    "{url}": re.escape(ADDRESS) + r"(\?[!-~]*)?",
}
HEADER = r"[!-~]([ -~]*[!-~])?"


def cuts(signed, text):
    """Every way to read a text as these parts."""
    if not signed:
        yield from [] if text else [{}]
        return
    part, *rest = signed
    if not part.startswith("{"):
        yield from cuts(rest, text[len(part) :]) if text.startswith(part) else []
        return
    for end in range(len(text) + 1) if rest else [len(text)]:
        if re.fullmatch(SHAPES.get(part, HEADER), text[:end]):
            for values in cuts(rest, text[end:]):
                if values.setdefault(part, text[:end]) == text[:end]:
                    yield values


def is_accepted(scheme, values):
    with suppress(Refusal):
        if "{time}" in values:
            scheme.seconds(values["{time}"])
        return scheme.texts({part: value.encode() for part, value in values.items()})


def awkward_text(rng, description):
    """A sender's own request, whose body and headers hold pieces of the text around them."""
    usual = {"{time}": TIMES[description.unit], "{method}": "POST", "{url}": ADDRESS + rng.choice(["", "?a=1"])}
    pieces = [usual.get(part, "a" if part.startswith("{") else part) for part in description.signed] + ["1", "b"]

    def some():
        return "".join(rng.choices(pieces, k=rng.randrange(4)))

    values = {part: usual.get(part) or some() + "a" for part in description.signed if part.startswith("{")}
    values["{body}"] = json.dumps({"a": some()})
    return "".join(values.get(part, part) for part in description.signed)


def main(count):
    rng, tried, shared = random.Random(1), 0, {}
    while tried < count:
        with suppress(Refusal):
            scheme = custom(json.dumps(random_description(rng))).scheme
            signed = scheme.description.signed
            text = awkward_text(rng, scheme.description)
            accepted = [values for values in cuts(signed, text) if is_accepted(scheme, values)]
            tried += bool(accepted)
            if len(accepted) > 1:
                shared["".join(signed)] = accepted[:2]
    for template in sorted(shared, key=len)[:10]:
        print(repr(template), *shared[template])
    print(f"recut: {count} signed texts, {len(shared)} descriptions with an open cut")
    return 1 if shared else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
