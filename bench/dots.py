"""Echo state networks and automata on one thread: materio beside NumPy on OpenBLAS, and ReservoirPy.

Usage: python bench/dots.py PATH_TO_MATERIO [MNIST_FOLDER]   Without a folder, the digits are made up.

Times are CPU times, the least of three runs. For the digits, materio's is that of the whole process, and NumPy's
leaves out starting Python. Steps are timed without set-up: materio's as the difference of a long and a short run.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from reservoirpy.nodes import Reservoir
from scipy import sparse
from threadpoolctl import threadpool_limits
from timing import Usage, measure, print_table

Array = NDArray[Any]
Row = tuple[str, str, float, float, float]
REPEATS = 3
UNITS = 1000
SIDE = 512


def least(work: Callable[[], object]) -> float:
    def once() -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    return min(once() for _ in range(REPEATS))


def materio(program: str, experiment: str, *flags: str) -> tuple[Usage, dict[str, Any]]:
    """Return the fastest of several runs, and its summary."""
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "experiment.toml"), Path(folder, "out")
        file.write_text(experiment)
        command = [program, "run", str(file), "--out", str(out), "--threads", "1", "--no-report", *flags]
        usage = min((measure(command) for _ in range(REPEATS)), key=lambda u: u.cpu_seconds)
        return usage, json.loads((out / "summary.json").read_text())


def materio_step(program: str, experiment: str, steps: int, few: int = 200) -> float:
    long, short = (materio(program, f"steps = {n}\n{experiment}")[0].cpu_seconds for n in (few + steps, few))
    return (long - short) / steps


def numpy_digits(folder: Path, dtype: DTypeLike) -> float:
    """The 100-dot experiment in batches that fit the cache, without temporary arrays. Returns the accuracy."""
    rng, batch = np.random.default_rng(1), 500
    dots = rng.random((100, 2))
    centres = (np.indices((28, 28))[::-1].reshape(2, -1).T + 0.5) / 28
    w_in = np.exp(-np.linalg.norm(centres[:, None] - dots, axis=2) / 0.02)
    w_in = (np.where(w_in < 1e-20, 0, w_in) / 255).astype(dtype)
    w = (np.exp(-np.linalg.norm(dots[:, None] - dots, axis=2) / 0.02) + rng.normal(0, 0.007, (100, 100))).astype(dtype)

    def batches(part: str) -> Iterator[tuple[Array, Array]]:
        images = np.fromfile(folder / f"{part}-images-idx3-ubyte", np.uint8, offset=16).reshape(-1, batch, 784)
        labels = np.fromfile(folder / f"{part}-labels-idx1-ubyte", np.uint8, offset=8).reshape(-1, batch)
        z, net = np.ones((batch, 101), dtype), np.empty((batch, 100), dtype)
        for pixels, label in zip(images, labels, strict=True):
            drive = pixels.astype(dtype) @ w_in
            x = np.tanh(drive)
            for _ in range(9):
                np.matmul(x, w, out=net)
                net += drive
                np.tanh(net, out=x)
            z[:, :100] = x
            yield z, label

    gram, moment, one_hot = np.zeros((101, 101)), np.zeros((101, 10)), np.eye(10, dtype=dtype)
    for z, label in batches("train"):
        gram += z.T @ z
        moment += z.T @ one_hot[label]
    weights = np.linalg.solve(gram + 60000e-8 * np.eye(101), moment).astype(dtype)
    return float(np.mean([np.mean((z @ weights).argmax(1) == label) for z, label in batches("t10k")]))


def digits(program: str, folder: Path) -> Iterator[Row]:
    usage, summary = materio(program, 'system = "images"\nreadout.baselines = []', "--mnist", str(folder))
    if min(summary["linear_score"], numpy_digits(folder, np.float32)) < 0.84:
        raise RuntimeError("one side did not learn the digits")
    for dtype in (np.float32, np.float64):
        theirs = least(partial(numpy_digits, folder, dtype))
        yield row("100 dots, 70,000 digits (s)", f"NumPy, {dtype.__name__}", theirs, usage.cpu_seconds)


def numpy_steps(w: Any, inputs: Array) -> None:
    w_in, x = np.linspace(-0.5, 0.5, UNITS), np.zeros(UNITS)
    for u in inputs:
        x = np.tanh(w @ x + w_in * u + 0.1)


def stepping(program: str) -> Iterator[Row]:
    rng = np.random.default_rng(1)
    inputs = rng.uniform(-1, 1, (1500, 1))
    for connectivity in (0.1, 1):
        job = f"step of {UNITS:,} units, {connectivity:.0%} connected (µs)"
        experiment = f'system = "esn"\nesn = {{ units = {UNITS}, connectivity = {connectivity} }}'
        ours = 1e6 * materio_step(program, experiment, 10_000)
        w = rng.normal(0, 0.9 / np.sqrt(UNITS * connectivity), (UNITS, UNITS)) * (
            rng.random((UNITS, UNITS)) < connectivity
        )
        stored = sparse.csr_array(w) if connectivity < 1 else w
        reservoir = Reservoir(W=stored, input_connectivity=1.0, bias=0.1, seed=1)
        reservoir.run(inputs[:2])
        rivals: dict[str, Callable[[], object]] = {
            "ReservoirPy": partial(reservoir.run, inputs),
            "NumPy, dense": partial(numpy_steps, w, inputs),
        }
        if connectivity < 1:
            rivals["NumPy, SciPy sparse"] = partial(numpy_steps, stored, inputs)
        for name, work in rivals.items():
            yield row(job, name, 1e6 * least(work) / len(inputs), ours)


def wrapped(field: Array) -> Array:
    return np.pad(field, [(0, 0)] * (field.ndim - 2) + [(1, 1), (1, 1)], "wrap")


def numpy_gray_scott(steps: int) -> None:
    u, v = np.ones((SIDE, SIDE)), np.zeros((SIDE, SIDE))
    u[246:266, 246:266], v[246:266, 246:266] = 0.5, 0.25

    def spread(field: Array, diffusion: float, loss: float) -> None:
        padded = wrapped(field)
        edges = padded[:-2, 1:-1] + padded[2:, 1:-1]
        edges += padded[1:-1, :-2]
        edges += padded[1:-1, 2:]
        edges *= diffusion
        field *= 1 - 4 * diffusion - loss
        field += edges

    for _ in range(steps):
        reaction = u * v * v
        spread(u, 0.16, 0.029)
        spread(v, 0.08, 0.029 + 0.057)
        u += 0.029 - reaction
        v += reaction
        v[v < 1e-30] = 0


def numpy_corrosion(p: Array, steps: int) -> None:
    a, q = np.zeros_like(p), np.full_like(p, 0.5)

    def block(field: Array) -> Array:
        padded = wrapped(field)
        rows = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
        return np.asarray(rows[:, :, :-2] + rows[:, :, 1:-1] + rows[:, :, 2:])

    for _ in range(steps):
        g = 4 * p * (1 - p)
        p = 0.001 * g + 0.999 * np.roll(g, -1, 0)
        if p.min() <= 0 or p.max() >= 1:
            p[(p <= 0) | (p >= 1)] = 0.3
        mean, gate = block(a) / 9, p > 0.5
        gate[3] &= mean[3] > 0
        for i in range(4):
            a[(i + 1) % 4] = np.where(gate[i], mean[i], a[(i + 1) % 4])
        a[0, 100, ::20] = 1
        q = 0.35 * (1 + a) + 0.3 / 8 * (block(q) - q)


def automata(program: str) -> Iterator[Row]:
    chaos = np.random.default_rng(1).random((4, SIDE, SIDE))
    for system, work, their_steps, our_steps in (
        ("gray-scott", numpy_gray_scott, 100, 2000),
        ("corrosion", partial(numpy_corrosion, chaos), 15, 300),
    ):
        experiment = f'system = "{system}"\nframes = 1\nsurface = {{ rows = {SIDE}, columns = {SIDE} }}'
        theirs = 1e3 * least(partial(work, their_steps)) / their_steps
        yield row(
            f"{system} step, {SIDE} × {SIDE} (ms)",
            "NumPy",
            theirs,
            1e3 * materio_step(program, experiment, our_steps, 10),
        )


def memory(program: str) -> Iterator[tuple[str, str, float]]:
    # A child's peak counts the memory that it inherits, so a bare interpreter starts it, not this one.
    launch = "import sys, timing; print(timing.measure(sys.argv[1:]).peak_megabytes)"
    for dots in (25_000, 50_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            file, reach = Path(folder, "experiment.toml"), np.sqrt(30 / np.pi / dots)
            file.write_text(f'system = "dots"\nsteps = 100\ndots = {{ count = {dots}, range = {reach} }}')
            run = [program, "run", str(file), "--out", f"{folder}/out", "--no-report"]
            usage = measure([sys.executable, "-c", launch, *run], {"PYTHONPATH": str(Path(__file__).parent)})
        yield f"{dots:,}", f"{31 * dots:,}", float(usage.output)


def row(job: str, rival: str, theirs: float, ours: float) -> Row:
    return job, rival, theirs, ours, theirs / ours


def made_up_digits(folder: Path) -> Path:
    """Write MNIST's four files, with a noisy blocky pattern for each class. The times do not depend on the pictures."""
    rng = np.random.default_rng(1)
    patterns = np.kron(rng.random((10, 7, 7)) < 0.2, np.full((4, 4), 190, np.uint8))
    for part, count in (("train", 60_000), ("t10k", 10_000)):
        labels = rng.integers(10, size=count, dtype=np.uint8)
        images = patterns[labels] + rng.integers(64, size=(count, 28, 28), dtype=np.uint8)
        for name, array in (("images-idx3", images), ("labels-idx1", labels)):
            header = np.array([0x800 + array.ndim, *array.shape], ">u4")
            (folder / f"{part}-{name}-ubyte").write_bytes(header.tobytes() + array.tobytes())
    return folder


def speeds(program: str, folder: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from digits(program, folder or made_up_digits(Path(scratch)))
    yield from stepping(program)
    yield from automata(program)


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(
            ["job", "against", "theirs", "materio", "ratio"],
            speeds(sys.argv[1], Path(sys.argv[2]) if sys.argv[2:] else None),
        )
    print()
    print_table(
        ["dots with local wiring", "connections, about", "peak memory (MB)"],
        memory(sys.argv[1]),
    )
