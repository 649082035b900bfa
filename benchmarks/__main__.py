"""Runs benchmarks one after another: `make bench`, or `python -m benchmarks pages pipeline`."""

import importlib
import os
import platform
import subprocess
import sys

NAMES = ("pipeline", "pages", "crowd", "starting", "server_client", "full_server", "big_run")
NAMES += ("embedded_speed", "embedded_live", "embedded_fidelity", "embedded_devices")
NAMES += ("long_log",)


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from {', '.join(NAMES)}.")
    if len(names) == 1:
        print(f"\n== {names[0]} ==", flush=True)
        for result in importlib.import_module(f"benchmarks.{names[0]}").measure():
            print(result, flush=True)
        return
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in names:  # each in a process of its own, so that none inherits another's memory
        sys.stdout.flush()
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(NAMES))
