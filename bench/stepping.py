"""Measure the error and cost of adaptive steps beside fixed ones, and the cost of the task starters and of a sweep.

Usage: python bench/stepping.py PATH_TO_MATERIO [PATH_TO_RELEASE_0.1]

The error is that of the electrodes' currents or voltages, in root mean square, against a run at a tolerance of 1e-5.
The starters are compared with release 0.1's if its program is given, and otherwise with fixed steps.
"""

import contextlib
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import measure, print_table

EXPERIMENT = """
duration = {duration}
network = {{ wires = {wires}, degree = 9 }}
junction = {{ model = {model} }}
electrode = [{{ at = "left", drive = {{ {drive} }}{more} }}, {{ at = "right" }}]
"""

SINE = 'shape = "sine", amplitude = 4, frequency = 0.5'
PULSES = 'shape = "pulses", amplitude = 4, width = 0.01, period = 2, offset = 0.05'
FAST = '"rate-balance", kp0 = 100, kd0 = 1e6, eta_p = 10, g_min = 1e-5'  # relaxes in a microsecond
CASES = {  # wires, model, duration, drive, and more keys of the source
    "steady": (1000, '"tunnelling"', 3, 'shape = "constant", value = 1.5', ""),
    "sine": (300, '"tunnelling"', 4, SINE, ""),
    "sine, compliance": (300, '"tunnelling"', 4, SINE, ", compliance = 5e-5"),
    "sine, current source": (300, '"tunnelling"', 4, SINE + ", gain = 3e-6", ', kind = "current"'),
    "pulses": (300, '"tunnelling"', 40, PULSES, ""),
    "pulses, rate-balance": (300, '"rate-balance"', 40, PULSES, ""),
    "pulses, memdiode": (300, '"memdiode"', 10, PULSES + ", gain = 8", ""),
    "sine, fast rate-balance": (300, FAST, 2, SINE, ""),
    "a new value in each row": (300, '"rate-balance"', 5, 'shape = "uniform", low = 2, high = 3', ""),
}


def run(program: Path, file: str, *settings: str, repeats: int = 3) -> tuple[float, dict[str, float]]:
    """Return the least CPU time of some runs on one thread, and the summary. The results are in the folder out."""
    command = [str(program), "run", file, "--out", "out", "--force", "--no-report", "--json", "--threads", "1"]
    usages = [measure(command + [f"--set={setting}" for setting in settings]) for _ in range(repeats)]
    return min(usage.cpu_seconds for usage in usages), json.loads(usages[0].output)


def readings() -> list[np.typing.NDArray[np.float64]]:
    with np.load("out/trace.npz") as trace:
        return [trace["electrode_current"], trace["electrode_voltage"]]


def accuracy(program: Path) -> Iterator[list[object]]:
    for name, (wires, model, duration, drive, more) in CASES.items():
        text = EXPERIMENT.format(wires=wires, model=model, duration=duration, drive=drive, more=more)
        Path("case.toml").write_text(text)
        run(program, "case.toml", "tolerance=1e-5", repeats=1)
        converged = readings()
        row: list[object] = [name]
        for setting in ["stepping=fixed", "tolerance=3e-3", "tolerance=3e-4"]:
            seconds, summary = run(program, "case.toml", setting, repeats=2)
            error = max(np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in zip(readings(), converged, strict=True))
            row += [f"{error:.1e}", summary["factorisations"], seconds]
        yield row


def starters(program: Path, release: Path | None) -> Iterator[list[object]]:
    for name in ["memory", "narma10", "forecast"]:
        Path("before").mkdir(exist_ok=True)
        with contextlib.chdir("before"):
            measure([release or program, "init", name])
            before, _ = run(release or program, f"{name}.toml", *([] if release else ["stepping=fixed"]))
        measure([program, "init", name])
        seconds, summary = run(program, f"{name}.toml")
        yield [name, before, seconds, before / seconds, summary["factorisations"]]


def sweep(program: Path) -> list[object]:
    members = 256
    alone, _ = run(program, "memory.toml")
    gains = f"electrode.source.drive.gain=0.1:0.2:{members}"
    command = [str(program), "sweep", "memory.toml", "--vary", gains, "--out", "gains", "--no-report", "--threads", "1"]
    member = measure(command).cpu_seconds / members
    return ["memory", alone, member, member / alone]


def main(program: Path, release: Path | None) -> None:
    ways = ["fixed", "default", "3e-4"]
    columns = [f"{way}: {what}" for way in ways for what in ["error", "factorisations", "s"]]
    print_table(["case", *columns], accuracy(program))
    print()
    print_table(["starter", "before, s", "adaptive, s", "ratio", "factorisations"], starters(program, release))
    print()
    print_table(["256 gains", "a single run, s", "a member, s", "share"], [sweep(program)])


if __name__ == "__main__":
    programs = [Path(argument).resolve() for argument in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(programs[0], programs[1] if len(programs) > 1 else None)
