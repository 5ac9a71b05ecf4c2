"""Usage: write_page.py [--check]   Writes docs/providers.md, or fails if it is out of date."""

import json
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomllib

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PAGE = ROOT / "docs/providers.md"
DESCRIPTIONS = ROOT / "core/src/providers/descriptions"
NOTE_KEYS = {"title", "secret", "test", "repeats", "signs", "header", "sdk", "example", "hearsay", "note"}

Table = dict[str, Any]

STANDARD: Table = {
    "header": "webhook-signature",
    "label": "v1,",
    "encoding": "base64",
    "signed": "{id}.{time}.{body}",
    "time": {"header": "webhook-timestamp"},
    "id": {"header": "webhook-id"},
}
# As near as a description comes to the providers that have none.
BY_CODE: dict[str, Table] = {
    "standard": STANDARD,
    "standard-text": STANDARD,
    "polar": STANDARD,
    "adyen": {},
    "mailgun": {"time": {"field": "signature.timestamp"}, "id": {"field": "signature.token"}},
}
ALGORITHMS = {"ed25519": "Ed25519", "ecdsa-p256": "ECDSA P-256"}
ENCODINGS = {"hex-lower": "lower-case hex"}


def read_file(name: str) -> Table:
    file: Table = json.loads((DESCRIPTIONS / f"{name}.json").read_bytes())
    return {**read_file(file["like"]), **file} if "like" in file else file


def either(names: str | list[str]) -> str:
    return " or ".join(f"`{name}`" for name in ([names] if isinstance(names, str) else names))


def place(source: Table) -> str:
    return f"the body's {either(source['field'])}" if "field" in source else either(source["header"])


def signature(scheme: Table) -> str:
    algorithm, encoding = scheme.get("algorithm", "hmac-sha256"), scheme.get("encoding", "hex")
    label = f", after `{scheme['label']}`" if "label" in scheme else ""
    how = f"{ALGORITHMS.get(algorithm, algorithm.upper())}, in {ENCODINGS.get(encoding, encoding)}"
    return f"{either(scheme['header'])}{label}: {how}"


def signs(scheme: Table, notes: Table) -> str:
    template = scheme.get("signed", "{body}")
    what = notes.get("signs", "The body" if template == "{body}" else f"`{template}`")
    return f"{what}. Pass [`url`](#signed-urls)." if "{url}" in template else f"{what}."


def repeats(scheme: Table, notes: Table) -> str:
    if "id" not in scheme:
        return str(notes.get("repeats", "There is [no id](#ids-and-replays)."))
    is_signed = "field" in scheme["id"] or "{id}" in scheme.get("signed", "")
    advice = notes.get("repeats", "`delivery.id`.")
    return f"{advice} The id is {place(scheme['id'])}, and is {'signed' if is_signed else 'not signed'}."


def age(scheme: Table, file: Table) -> str:
    if "time" not in scheme:
        return "Any: no time is signed."
    if "retries_for" in file:
        return f"{file['retries_for']:,} s, to outlast its retries. A time may be {file['tolerance']} s ahead."
    return f"{file['tolerance']:,} s." if "tolerance" in file else "Any, since a retry may keep its first time."


def over_http(file: Table) -> Iterator[str]:
    if "handshake" in file:
        yield "Its check of the endpoint is answered."
    if "methods" in file:
        yield f"Events may also come by {', '.join(file['methods'])}."
    if "success" in file:
        yield f"Success is a {file['success']['status']}."
    if file.get("refuses_silently"):
        yield "A refusal has no body."


def evidence(file: Table, notes: Table) -> str:
    found = [" and ".join(f"`{name}`" for name in notes["sdk"])] if "sdk" in notes else []
    found += ["its published example"] if notes.get("example") else []
    docs = "its docs as others quote them" if notes.get("hearsay") else "its docs or source alone"
    text = ", and ".join(found) or ("the Standard Webhooks libraries, and its docs" if "like" in file else docs)
    return text[0].upper() + text[1:] + "."


def entry(name: str, notes: Table) -> str:
    file = read_file(name)
    scheme = file["scheme"] if "scheme" in file else BY_CODE[file["code"]]
    lines = {
        "Secret": notes.get("secret"),
        "Test": notes.get("test"),
        "Drop repeats by": repeats(scheme, notes),
        "Signs": signs(scheme, notes),
        "Signature": (notes.get("header") or signature(scheme)) + ".",
        "Age": age(scheme, file),
        "Over HTTP": " ".join(over_http(file)),
        "Checked against": evidence(file, notes),
    }
    about = " ".join(filter(None, [notes.get("title", name) + ".", notes.get("note")]))
    return "\n".join([f"### {name}\n\n{about}\n", *(f"- **{key}:** {text}" for key, text in lines.items() if text)])


def check_notes(notes: dict[str, Table], names: list[str]) -> None:
    tested = set(json.loads((ROOT / "tests/interop/package.json").read_bytes())["devDependencies"])
    tested |= {line.partition("==")[0] for line in (ROOT / "requirements/interop.txt").read_text().splitlines()}
    for name, given in notes.items():
        strangers = {name} - set(names) or given.keys() - NOTE_KEYS or set(given.get("sdk", [])) - tested
        if strangers:
            raise SystemExit(f"vendors.toml, [{name}]: no such provider, key or tested SDK: {', '.join(strangers)}")


def page() -> str:
    names = sorted(path.stem for path in DESCRIPTIONS.glob("*.json"))
    notes = tomllib.loads((HERE / "vendors.toml").read_text(encoding="utf-8"))
    check_notes(notes, names)
    index = textwrap.fill(", ".join(f"[{name}](#{name})" for name in names), 120, break_on_hyphens=False)
    entries = "\n\n".join(["## Vendors", *(entry(name, notes.get(name, {})) for name in names)])
    text = (HERE / "page.txt").read_text(encoding="utf-8").replace("@INDEX@", index).replace("@ENTRIES@", entries)
    return text + "\n<!-- `make providers-page` writes this page, from docs/providers/ and the descriptions. -->\n"


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        raise SystemExit("docs/providers.md is out of date. Edit docs/providers/, and run `make providers-page`.")
