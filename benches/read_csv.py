"""Time the CSV reader beside pandas.read_csv on generated files of 100 MB.

Usage: python benches/read_csv.py [KIND...]. Needs numpy and pandas.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

FILE_BYTES = 100_000_000
COLUMNS = 20
DISTINCT_ROWS = 20_000
RUNS = 5
WORDS = [
    "private",
    "self-employed",
    "government",
    "retired",
    "student",
    '"part time, paid"',
]
PANDAS = """
import sys, time, pandas
start = time.perf_counter()
table = pandas.read_csv(sys.argv[1])
print(time.perf_counter() - start, len(table))
"""

rng = np.random.default_rng(0)
CELLS: dict[str, Callable[[int], str]] = {
    "doubles": lambda _: repr(rng.normal()),
    "decimals": lambda _: f"{rng.normal():.6f}",
    "mixed": lambda column: WORDS[rng.integers(6)] if column % 2 else f"{rng.uniform(0, 1000):.2f}",
    "digits": lambda _: str(rng.integers(10)),
}


def write_file(path: Path, cell: Callable[[int], str]) -> None:
    rows = (",".join(map(cell, range(COLUMNS))) + f",{rng.integers(2)}\n" for _ in range(DISTINCT_ROWS))
    block = "".join(rows)
    with path.open("w") as file:
        file.write("".join(f"x{column}," for column in range(COLUMNS)) + "y\n")
        for _ in range(round(FILE_BYTES / len(block))):
            file.write(block)


def build_reader() -> str:
    command = [
        "cargo",
        "build",
        "--release",
        "--bench",
        "read_csv",
        "--message-format=json",
    ]
    output = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
    return str(
        next(
            filter(
                None,
                (json.loads(line).get("executable") for line in output.splitlines()),
            )
        )
    )


def measure(command: list[str]) -> tuple[float, int, int]:
    """Return the seconds, the rows read and the process's peak bytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        seconds, rows = process.stdout.read().split()
        usage = os.wait4(process.pid, 0)[2]
    return (
        float(seconds),
        int(rows),
        usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
    )


def main() -> None:
    reader = build_reader()
    print("kind      file MB  cdtree s  pandas s  speed-up  cdtree peak/file  pandas peak/file")
    for kind in sys.argv[1:] or CELLS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            write_file(path, CELLS[kind])
            size = path.stat().st_size
            commands = [[reader, str(path)], [sys.executable, "-c", PANDAS, str(path)]]
            runs = [[measure(command) for command in commands] for _ in range(RUNS)]
        (ours, rows, peak), (theirs, their_rows, their_peak) = map(min, zip(*runs, strict=True))
        assert rows == their_rows
        print(
            f"{kind:9}{size / 1e6:8.0f}{ours:10.2f}{theirs:10.2f}{theirs / ours:10.1f}"
            f"{peak / size:18.2f}{their_peak / size:18.2f}"
        )


if __name__ == "__main__":
    main()
