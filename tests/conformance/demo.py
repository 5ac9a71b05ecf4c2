"""Usage: demo.py LANGUAGE=COMMAND...   Verifies the fixture in each language and prints one table of the answers."""

import base64
import json
import sys
from pathlib import Path

from runner import outcomes

FIXTURE = json.loads((Path(__file__).parents[1] / "fixtures" / "webhook-vector.json").read_bytes())


def case(body, now):
    return {
        "op": "verify",
        "secrets": [FIXTURE["secret"]],
        "options": {},
        "headers": list(FIXTURE["headers"].items()),
        "body_base64": base64.b64encode(body.encode()).decode(),
        "now": now,
    }


CASES = [
    case(FIXTURE["body"], FIXTURE["ts"]),
    case(FIXTURE["body"].replace("succeeded", "failed"), FIXTURE["ts"]),
    case(FIXTURE["body"], FIXTURE["ts"] + 301),
    {"op": "backend"},
]
EXPECTED = ["ok", "signature_mismatch", "timestamp_too_old"]


def main(runners):
    rows = []
    for language, command in (runner.split("=", 1) for runner in runners):
        rows.append([language] + [outcome.get("code") or outcome["backend"] for outcome in outcomes(command, CASES)])
    print()
    for row in [["language", "as it is", "changed body", "too late", "SHA-256"], *rows]:
        print("{:10}{:10}{:20}{:19}{}".format(*row))
    return 0 if all(row[1:-1] == EXPECTED for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
