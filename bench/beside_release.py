"""Usage: beside_release.py TODAYS_PROGRAM RELEASED_PROGRAM   Runs both builds of bin/engine.rs in turns."""

from __future__ import annotations

import subprocess
import sys

PROVIDERS = ["standard", "stripe", "github"]
TURNS = 10


def main(today: str, released: str) -> None:
    best: dict[tuple[str, str], float] = {}
    for _ in range(TURNS):
        for program, names in ((today, [*PROVIDERS, "described"]), (released, PROVIDERS)):
            for name, ns in map(str.split, subprocess.check_output([program, *names], text=True).splitlines()):
                best[program, name] = min(float(ns), best.get((program, name), float("inf")))
    for name in PROVIDERS:
        print(f"{name}: {best[today, name]:.0f} ns, {best[today, name] / best[released, name]:.2f}× the release's time")
    print(
        f"Stripe's scheme as a user's own: {best[today, 'described'] / best[today, 'stripe']:.2f}× the built-in's time"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
