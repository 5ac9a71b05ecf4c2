"""Compares the inbox on SQLite with a hand-written receiver, in turns on one disk. Arguments: as in rig.py."""

import itertools
import os
import socket
import sqlite3
import statistics
import sys
import time
from contextlib import closing
from typing import NamedTuple, Optional

import load
import rig
from rig import HERE, SCRATCH, get, peak_mib, remove, running

ROUNDS = 9
STORED_EVENTS = 1_000_000
DRAIN_SECONDS = 1
# At a steady rate, the backlog counts as growing once it is more than this share of a run's events.
IN_FLIGHT = 0.01
DISK_RATE = 1500
BASELINE, EMPTY, FULL = "FastAPI + standardwebhooks + SQLite", "inbox", f"inbox, {STORED_EVENTS:,} events stored"


class Figures(NamedTuple):
    acknowledged: float
    p99_ms: float
    peak_mib: float
    forwarded_under_load: Optional[float] = None
    forwarded_after: Optional[float] = None


def count(database: str, table: str) -> int:
    with closing(sqlite3.connect(SCRATCH / database)) as connection:
        return int(connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0])


def check_stored(result: load.Result, stored: int) -> None:
    if stored < result.answers:
        raise SystemExit(f"{result.answers} events were acknowledged, but only {stored} are new in the store.")


def measure_baseline() -> Figures:
    remove("baseline.db")
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        # uvicorn takes a socket that it is handed for a Unix one, and would leave this unset.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, descriptor = listener.getsockname()[1], listener.fileno()
        server = ["baseline:app", "--app-dir", HERE, "--fd", descriptor, "--loop", "uvloop", "--http", "httptools"]
        with running(sys.executable, "-m", "uvicorn", *server, "--no-access-log", log="log", keep=(descriptor,)) as pid:
            get(port, "/")
            result, memory = load.send_events(SCRATCH, port), peak_mib(pid)
    check_stored(result, count("baseline.db", "events"))
    return Figures(result.answers / result.seconds, result.p99_ms, memory)


def forwarded(inbox: rig.Inbox) -> tuple[int, float]:
    """How many events the application has accepted, and when that was so."""
    return inbox.counts("success")[0][0], time.monotonic()


def settle_backlog(database: str) -> None:
    """Left pending, these events would go out before the next run's load begins, and be counted in it."""
    with closing(sqlite3.connect(SCRATCH / database)) as connection:
        connection.executescript("""
            UPDATE hookseal_deliveries SET state = 'delivered', finished_at = created_at, due_at = NULL
            WHERE state = 'pending'
        """)


def measure_inbox(database: str, application: int) -> Figures:
    with rig.inbox(database, application) as inbox:
        load.send_one(inbox.port)
        before = count(database, "hookseal_events")
        start = forwarded(inbox)
        result = load.send_events(SCRATCH, inbox.port)
        loaded = forwarded(inbox)
        time.sleep(DRAIN_SECONDS)
        drained, memory = forwarded(inbox), peak_mib(inbox.pid)
    check_stored(result, count(database, "hookseal_events") - before)
    settle_backlog(database)
    under_load = (loaded[0] - start[0]) / result.seconds
    after = (drained[0] - loaded[0]) / (drained[1] - loaded[1])
    return Figures(result.answers / result.seconds, result.p99_ms, memory, under_load, after)


def steady_rate(application: int, baseline: float) -> float:
    """Raises the rate by half the baseline's until the inbox falls behind, and gives the last that it kept up with."""
    best = 0.0
    for halves in itertools.count(4):
        remove("steady.db")
        with rig.inbox("steady.db", application) as inbox:
            rate = int(baseline * halves / 2)
            result = load.send_events(SCRATCH, inbox.port, rate=rate)
            [stored], [delivered] = inbox.counts("stored", "success")
        if delivered < (1 - IN_FLIGHT) * stored or result.answers < 0.95 * rate * result.seconds:
            break
        best = result.answers / result.seconds
    return best


def bytes_an_event(application: int, destinations: int) -> float:
    """Once every destination has had every event, and the inbox has stopped."""
    remove("disk.db")
    with rig.inbox("disk.db", application, destinations=destinations) as inbox:
        load.send_events(SCRATCH, inbox.port, rate=DISK_RATE)
        while sum((counts := inbox.counts("stored", "success"))[1]) < counts[0][0] * destinations:
            time.sleep(0.1)
    return (SCRATCH / "disk.db").stat().st_size / count("disk.db", "hookseal_events")


def flush_ms() -> float:
    """The baseline waits this long for each event and the inbox for each group, so the ratio grows with it."""
    times = []
    with (SCRATCH / "flushed").open("wb", buffering=0) as file:
        for _ in range(200):
            started = time.perf_counter()
            os.pwrite(file.fileno(), os.urandom(4096), 0)
            os.fsync(file)
            times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def report(rounds: dict[str, list[Figures]]) -> None:
    def median(name: str, field: str) -> Optional[float]:
        values = [getattr(figures, field) for figures in rounds[name]]
        return None if None in values else float(statistics.median(values))

    def ratio(name: str, to: str) -> float:
        return statistics.median(one.acknowledged / other.acknowledged for one, other in zip(rounds[name], rounds[to]))

    def row(name: str) -> list[object]:
        values = [median(name, field) for field in Figures._fields]
        return [name, f"{ratio(name, BASELINE):.1f}", *("" if value is None else f"{value:,.0f}" for value in values)]

    rig.table(
        f"{load.CONNECTIONS} connections, {len(load.BODY)}-byte events, median of {ROUNDS} runs of {load.SECONDS} s",
        ["Receiver", "Ratio", "Acknowledged/s", "p99, ms", "Peak MiB", "Forwarded/s meanwhile", "Afterwards"],
        *map(row, rounds),
    )
    print(f"\nThe full store's rate over the empty one's: {ratio(FULL, EMPTY):.2f}")
    print(f"Writing and flushing 4 KiB takes {flush_ms():.2f} ms")


def main() -> None:
    rounds: dict[str, list[Figures]] = {BASELINE: [], EMPTY: [], FULL: []}
    rig.fill("full.db", STORED_EVENTS, load.BODY)
    with rig.serving("application.py") as application:
        for _ in range(ROUNDS):
            load.sign_events(SCRATCH)
            remove("empty.db")
            rounds[BASELINE].append(measure_baseline())
            rounds[EMPTY].append(measure_inbox("empty.db", application))
            rounds[FULL].append(measure_inbox("full.db", application))
            print("Acknowledged/s:", *(f"{runs[-1].acknowledged:,.0f}" for runs in rounds.values()), file=sys.stderr)
        report(rounds)
        baseline = statistics.median(figures.acknowledged for figures in rounds[BASELINE])
        steady = steady_rate(application, baseline)
        print(f"The highest steady rate with no growing backlog: {steady:,.0f}/s, {steady / baseline:.1f} baselines")
        one, three = (bytes_an_event(application, destinations) for destinations in (1, 3))
        print(f"Disk for an event: {one:,.0f} bytes, and {three / one:.2f} times that with three destinations")


if __name__ == "__main__":
    main()
