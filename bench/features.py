"""Time every feature through Go, the command line and Python, on a small input and on a large one.

Go keeps its results in memory. The command line also starts, reads its input and stores its results, without a report.
Python is timed from the call, with recordings in memory. A job of under 0.3 s is run three times, and the least counts.
Needs Go, SciPy, pandas and the package. This process stays free of NumPy, since a child's peak memory is never below
its parent's.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from timing import measure, print_table

BENCH = Path(__file__).resolve().parent
LOAD = "data = dict(numpy.load('data.npz'))"
TIMED_CALL = """
import materio, numpy, resource, time
def clocks():
    child = resource.getrusage(resource.RUSAGE_CHILDREN)
    return numpy.array([time.process_time() + child.ru_utime + child.ru_stime, time.perf_counter()])
{job.set_up}
began = clocks()
{job.call}
print(*clocks() - began)
"""


@dataclass(frozen=True)
class Job:
    go: list[str]  # the arguments of cmd/materio/internal/featurebench
    command: list[str] | None
    call: str | None  # in Python
    set_up: str = ""


@dataclass(frozen=True)
class Feature:
    name: str
    unit: str
    sizes: tuple[int, int]
    prepare: Callable[[int], Job]


def materio(*arguments: str) -> None:
    subprocess.run([os.environ["MATERIO_PROGRAM"], *arguments], check=True, stdout=subprocess.DEVNULL)


def experiment(starter: str, extra: str = "", **values: object) -> str:
    """Write a starter, with new values for the keys of these names, and extra text at its end."""
    materio("init", starter, "--out", "experiment.toml")
    file = Path("experiment.toml")
    text = f"seed = {ARGUMENTS.seed}\n" + re.sub(r"(?m)^seed = .*", "", file.read_text(encoding="utf-8"))
    for key, value in values.items():
        text, count = re.subn(rf"(?m)^{key} = .*", f"{key} = {value}", text, count=1)
        assert count == 1, f"{starter} does not set {key}"
    file.write_text(text + extra, encoding="utf-8")
    return file.name


def recording(kind: str, *sizes: int, file: str = "data.npz") -> str:
    words = [kind, file, ARGUMENTS.seed, *sizes]
    subprocess.run([sys.executable, BENCH / "feature_inputs.py", *map(str, words)], check=True)
    return file


def flags(options: dict[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items()]


def of_file(command: str, file: str) -> Job:
    return Job(
        [command, file],
        [command, file, "--out=out", "--no-report", "--json"],
        f"materio.{command}({file!r}, report=False)",
    )


def run(starter: str, extra: str = "", **values: object) -> Job:
    return of_file("run", experiment(starter, extra, **values))


def analyses(wires: int, measures: str) -> Job:
    return run("network", f"\n[analysis]\nmeasures = {measures.split()}", wires=wires, duration=1)


def sweep(points: int) -> Job:
    file, key, values = experiment("network", wires=100), "electrode.source.drive.gain", f"0.1:4:{points}"
    command = ["sweep", file, "--vary", f"{key}={values}", "--out=out", "--no-report"]
    call = f"materio.sweep({file!r}, {{{key!r}: {values!r}}}, report=False).table"
    return Job(["sweep", file, f"{key}={values}"], command, call, "import pandas")


def search(samples: int) -> Job:
    file, key = experiment("memory", rows=500), "electrode.source.drive.gain"
    command = [
        "search",
        file,
        f"--vary={key}=0.01:0.3",
        "--rounds=2",
        f"--samples={samples}",
        "--out=out",
        "--no-report",
    ]
    call = f"materio.search({file!r}, {{{key!r}: '0.01:0.3'}}, rounds=2, samples={samples}, report=False)"
    return Job(["search", file, f"{key}=0.01:0.3", str(samples)], command, call)


def live(wires: int) -> Job:
    file = experiment("memory", wires=wires)
    call = f"with materio.Reservoir({file!r}) as r:\n    for k in range(5000): r.step(k % 7 / 7)"
    return Job(["live", file, "5000"], None, call)


def gradient(wires: int) -> Job:
    file = experiment("train-narma10", wires=wires)
    call = f"with materio.Differentiable({file!r}) as d:\n    r = d.forward(drive)\n    r.backward(current=r.current)"
    return Job(["gradient", file, "2000"], None, call, "drive = numpy.sin(numpy.arange(2000 * 16)).reshape(-1, 16)")


def of_table(words: str, file: str, go: list[object], **options: object) -> Job:
    """A command on a recording, whose options are both flags and keywords."""
    command, *kind = words.split()
    call = f"materio.{command}(*{kind}, data, report=False, **{options})"
    return Job([command, file, *map(str, go)], [command, *kind, file, "--json", *flags(options)], call, LOAD)


def transfer(rows: int, estimator: str, surrogates: int = 0) -> Job:
    options = {"source": "u", "target": "s0", "estimator": estimator, "surrogates": surrogates}
    return of_table("info te", recording("reservoir", rows, 1), [estimator, surrogates], **options)


def inference(rows: int, series: int, estimator: str) -> Job:
    return of_table("info network", recording("chain", rows, series), [estimator, "network"], estimator=estimator)


def score(rows: int, states: int, kind: str = "reservoir", **options: object) -> Job:
    return of_table("score memory", recording(kind, rows, states), list(options.values()), input="u", **options)


def read(rows: int) -> Job:
    """The command line has no plain reader, so it makes the cheapest estimate."""
    file = recording("reservoir", rows, 3, file="data.csv")
    options: dict[str, object] = {"source": "u", "target": "s0", "estimator": "gaussian"}
    return Job(["read", file], ["info", "mi", file, *flags(options)], f"materio.info('mi', {file!r}, **{options})")


def stored(wires: int) -> str:
    materio("run", experiment("network", wires=wires, every=30), "--out=stored", "--no-report")
    return "stored"


def report(folder: str) -> Job:
    set_up = f"import os; os.remove('{folder}/report.html')"
    return Job(["report", folder], ["report", folder], f"materio.load({folder!r}).report()", set_up)


def export(folder: str) -> Job:
    return Job(["export", folder], ["export", folder, "--to=csv", "--out=out"], None)


GRAPH_MEASURES = "structure centrality modularity flexibility conducting_path"

FEATURES = [
    Feature("adaptive run", "wires", (100, 10_000), lambda n: run("network", wires=n)),
    Feature("long run", "s", (3, 300), lambda n: run("network", wires=100, duration=n)),
    Feature("typed equations", "wires", (100, 1000), lambda n: run("equations", wires=n)),
    Feature("switched electrodes", "s", (1, 10), lambda n: run("pulse-and-rest", duration=n)),
    Feature("memory task", "rows", (1000, 30_000), lambda n: run("memory", rows=n)),
    Feature("sweep", "points", (10, 300), sweep),
    Feature("search", "candidates", (4, 16), search),
    Feature("5,000 live steps", "wires", (300, 1000), live),
    Feature("gradient of 2,000 steps", "wires", (240, 3000), gradient),
    Feature(
        "train",
        "iterations",
        (10, 100),
        lambda n: of_file("train", experiment("train-narma10", iterations=n, rows=500)),
    ),
    Feature("twin", "rows", (300, 1500), lambda n: of_table("twin", recording("chip", n), [50], iterations=50)),
    Feature("fit, every model", "rows", (400, 4000), lambda n: of_table("fit", recording("sweep", n), [])),
    Feature(
        "avalanches", "rows", (100_000, 5_000_000), lambda n: of_table("avalanches", recording("conductance", n), [])
    ),
    Feature("TE, KSG", "rows", (1000, 1_000_000), lambda n: transfer(n, "ksg1")),
    Feature("TE, KSG, 99 surrogates", "rows", (1000, 20_000), lambda n: transfer(n, "ksg1", 99)),
    Feature("TE, Gaussian", "rows", (10_000, 1_000_000), lambda n: transfer(n, "gaussian")),
    Feature("network of 4, KSG", "rows", (300, 1000), lambda n: inference(n, 4, "ksg1")),
    Feature("network, Gaussian", "series", (5, 20), lambda n: inference(5000, n, "gaussian")),
    Feature("score, 100 states", "rows", (1000, 100_000), lambda n: score(n, 100)),
    Feature("score, 5,000 rows", "states", (10, 1000), lambda n: score(5000, n)),
    Feature("score, trials and gaps", "rows", (2000, 100_000), lambda n: score(n, 100, "trials", trial="trial")),
    Feature("analyses: information", "wires", (30, 300), lambda n: analyses(n, "transfer_entropy storage")),
    Feature("analyses: graph", "wires", (100, 3000), lambda n: analyses(n, GRAPH_MEASURES)),
    Feature("analyses: dynamics", "wires", (100, 3000), lambda n: analyses(n, "lyapunov avalanches spectrum")),
    Feature("synapse protocols", "pulses", (30, 1000), lambda n: run("protocols", pulses=n)),
    Feature("classifying with dots", "images", (1000, 10_000), lambda n: run("monitor", train=n)),
    Feature("echo state network", "units", (30, 1000), lambda n: run("esn", units=n)),
    Feature("quantum dots", "dots", (50, 1000), lambda n: run("dots", count=n)),
    Feature("corrosion", "cells a side", (20, 200), lambda n: run("corrosion", rows=n, columns=n)),
    Feature("Gray-Scott", "cells a side", (40, 400), lambda n: run("gray-scott", rows=n, columns=n)),
    Feature("report", "wires", (100, 10_000), lambda n: report(stored(n))),
    Feature("export to CSV", "wires", (100, 10_000), lambda n: export(stored(n))),
    Feature("read CSV", "rows", (10_000, 1_000_000), read),
]


def cost(command: list[str | Path], *, times_itself: bool) -> tuple[float, float]:
    """Return the least seconds and the peak megabytes. A job that times itself prints its CPU and wall seconds."""
    seconds: list[float] = []
    while len(seconds) < 3 and min(seconds, default=0) < 0.3:
        usage = measure(command, {"OPENBLAS_NUM_THREADS": "1"} | ({} if ARGUMENTS.wall else {"GOMAXPROCS": "1"}))
        shutil.rmtree("out", ignore_errors=True)
        cpu, wall = map(float, usage.output.split()) if times_itself else (usage.cpu_seconds, usage.wall_seconds)
        seconds.append(wall if ARGUMENTS.wall else cpu)
    return min(seconds), usage.peak_megabytes


def costs(feature: Feature, size: int, driver: Path) -> list[float | None]:
    """Return the seconds through each interface, and the command line's megabytes."""
    command = megabytes = python = None
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        job = feature.prepare(size)
        go, _ = cost([driver, *job.go], times_itself=True)
        if job.command:
            command, megabytes = cost([os.environ["MATERIO_PROGRAM"], *job.command], times_itself=False)
        if job.call:
            python, _ = cost([sys.executable, "-W", "ignore", "-c", TIMED_CALL.format(job=job)], times_itself=True)
    return [go, command, python, megabytes]


def row(feature: Feature, driver: Path) -> list[object]:
    *small, _ = costs(feature, feature.sizes[0], driver)
    *large, megabytes = costs(feature, feature.sizes[1], driver)
    times = ["-" if seconds is None else 1e3 * seconds for seconds in small + large]
    return [feature.name, "{:,}; {:,} {}".format(*feature.sizes, feature.unit), *times, megabytes or "-"]


def rows() -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        driver = Path(folder, "feature")
        subprocess.run(
            ["go", "build", "-o", driver, "./cmd/materio/internal/featurebench"], cwd=BENCH.parent, check=True
        )
        for feature in FEATURES:
            if any(word in feature.name for word in ARGUMENTS.words):
                yield row(feature, driver)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("words", nargs="*", default=[""], help="only the features whose names hold one of these")
    parser.add_argument("--seed", type=int, default=4242, help="of every input")
    parser.add_argument("--wall", action="store_true", help="wall time on all cores, not CPU time on one")
    ARGUMENTS = parser.parse_args()
    os.environ["MATERIO_PROGRAM"] = ARGUMENTS.program
    columns = [name for size in ("small", "large") for name in (f"{size}: Go, ms", "command line", "Python")]
    print_table(["feature", "sizes", *columns, "MB"], rows())
