"""How finding and replaying events fare in a large store. Arguments: as in rig.py."""

import json
import statistics
import subprocess
import time
from collections.abc import Iterator

import load
import rig

SMALL, LARGE = 1000, 1_000_000
BODY = json.dumps({"data": "x" * 200}).encode()
RUNS = 15
# Events a second that arrive while a command runs.
TRAFFIC = 200


def milliseconds(database: str, arguments: list[str]) -> float:
    began = time.perf_counter()
    rig.operate(database, *arguments)
    return (time.perf_counter() - began) * 1000


def pages(database: str) -> dict[str, list[str]]:
    page = ["list", "--limit", "50"]
    [event] = json.loads(rig.operate(database, "list", "--until", "12h", "--limit", 1, "--json"))
    return {
        "The newest": page,
        "By time": [*page, "--since", "14h", "--until", "12h"],
        "By state": [*page, "--state", "failed"],
        "By type": [*page, "--type", "invoice.*"],
        "By a type that none has": [*page, "--type", "refund.*"],
        "By id": ["show", event["id"]],
    }


def compare_pages(small: str, large: str) -> Iterator[list[object]]:
    for (label, in_small), in_large in zip(pages(small).items(), pages(large).values()):
        turns = [(milliseconds(small, in_small), milliseconds(large, in_large)) for _ in range(RUNS)]
        few, many = map(statistics.median, zip(*turns))
        yield [label, f"{many / few:.1f}", f"{few:.1f}", f"{many:.1f}"]


def receive_during(database: str, port: int, arguments: list[str]) -> list[object]:
    """Without arguments, no command runs."""
    command = [str(rig.COMMAND), "inbox", *arguments, "--db", database] if arguments else ["sleep", "3"]
    began, waits, memory = time.monotonic(), [], 0.0
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=rig.SCRATCH, env=rig.ENVIRONMENT, stdin=quiet, stdout=quiet) as process:
        while process.poll() is None:
            memory = max(memory, rig.peak_mib(process.pid))
            waits.append(load.send_one(port) * 1000)
            time.sleep(1 / TRAFFIC)
    if process.returncode:
        raise SystemExit(f"{arguments} failed.")
    figures = [time.monotonic() - began, memory, statistics.median(waits), max(waits)]
    return [" ".join(arguments) or "none", *(f"{figure:.1f}" for figure in figures)]


def measure(name: str, small: str, large: str, application: int) -> None:
    rig.fill(small, SMALL, BODY)
    rig.fill(large, LARGE, BODY)
    head: list[object] = ["Page", "Ratio", f"{SMALL:,} events, ms", f"{LARGE:,} events, ms"]
    rig.table(f"{name}: the whole command, median of {RUNS} runs", head, *compare_pages(small, large))
    tenth = ["replay", "--type", "invoice.*"]
    with rig.inbox(large, application) as inbox:
        commands = [[], ["list", "--contains", "nowhere"], [*tenth, "--until", "22h"], tenth]
        rig.table(
            f"{name}: receiving while a command runs. The last replays {LARGE // 10:,} events.",
            ["Command", "Seconds", "Its peak MiB", "Median acknowledgement, ms", "Slowest, ms"],
            *(receive_during(large, inbox.port, arguments) for arguments in commands),
        )


with rig.serving("application.py") as application_port:
    measure("SQLite", "small.db", "large.db", application_port)
    with rig.postgres() as url:
        rig.sql(f"{url}postgres", "CREATE DATABASE small; CREATE DATABASE large;")
        measure("PostgreSQL", f"{url}small", f"{url}large", application_port)
