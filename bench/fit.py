"""Compare `materio fit` with a SciPy script, on recordings of time, voltage and current, on one thread.

    python bench/fit.py path/to/materio path/to/fit_scipy.py recordings/*.csv [--seeds 5]

The script takes the recordings as arguments, and prints a CSV row for each recording and model, with the columns
file, model, relative_percent, rms_decades and cpu_seconds. Its time is that of all its models, without compiling.
The errors and times are those of the default seed. The last column counts the seeds, from 1 on, with which materio is
at least as close as the script's best model in both errors, to the digits that the script prints.
"""

import argparse
import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from timing import measure, print_table

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1"}


def is_as_close(ours: dict[str, float], theirs: dict[str, str]) -> bool:
    """Compare both errors."""
    percent, decades = round(100 * ours["relative_error"], 2), round(ours["log_error"], 3)
    return percent <= float(theirs["relative_percent"]) and decades <= float(theirs["rms_decades"])


def compare(program: Path, script: Path, recordings: list[Path], seeds: int) -> Iterator[list[object]]:
    """Yield a row of the table for each recording."""
    theirs = list(csv.DictReader(measure([sys.executable, script, *recordings], ONE_THREAD).output.splitlines()))
    for recording in recordings:
        fits = [row for row in theirs if row["file"] == str(recording)]
        best = min(fits, key=lambda row: float(row["relative_percent"]))
        seconds = sum(float(row["cpu_seconds"]) for row in fits)
        command = [program, "fit", recording, "--json", "--threads", "1"]
        usages = [measure([*command, "--seed", str(1 + seed)]) for seed in range(seeds)]
        results = [json.loads(usage.output) for usage in usages]
        usage, ours, errors = usages[0], results[0], results[0]["recordings"][0]
        as_close = sum(is_as_close(result["recordings"][0], best) for result in results)
        yield [
            recording.name.partition(".")[0],
            *(ours["model"], 100 * errors["relative_error"], errors["log_error"], usage.cpu_seconds),
            *(best["model"], best["relative_percent"], best["rms_decades"], seconds),
            seconds / usage.cpu_seconds,
            f"{as_close} of {seeds}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("script", type=Path)
    parser.add_argument("recordings", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    header = ["recording", "materio", "%", "decades", "s", "SciPy", "%", "decades", "s", "times faster", "as close"]
    print_table(header, compare(arguments.program, arguments.script, arguments.recordings, arguments.seeds))


if __name__ == "__main__":
    main()
