"""Compare readouts and memory scoring with NumPy, scikit-learn and ReservoirPy, on one thread.

Run from the repository's root. Training has no command of its own, so this builds bench/train.
Each time is the best of several, with the data in memory. materio's memory scorings also choose a ridge strength
for each delay and fit a baseline, a delay line and a chance level; ReservoirPy's do none of that, and nor do the rows
marked "same job". The last rows time the command line on an npz file beside Go with the data in memory.
"""

import argparse
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from reservoirpy.nodes import Reservoir, Ridge
from reservoirpy.observables import memory_capacity
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_info, threadpool_limits
from timing import measure, print_table

MEMORY_SIZES = [(100, 2_000, 100), (500, 10_000, 200)]  # states, rows, delays


def best(work: Callable[[], float]) -> tuple[float, float]:
    """Return the result and the least time, repeating as bench/train does."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 20 and sum(times) < 2):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return result, min(times)


def ours(folder: Path, job: str, *arguments: np.ndarray | int, first: bool = False) -> tuple[float, float]:
    """Run bench/train, with arrays passed as files. The time is its least, or that of its first call."""
    words = []
    for i, argument in enumerate(arguments):
        words.append(str(argument if isinstance(argument, int) else folder / f"{i}.npy"))
        if not isinstance(argument, int):
            np.save(words[-1], argument)
    result, *seconds = map(float, measure([folder / "train", job, *words], {"GOMAXPROCS": "1"}).output.split())
    return result, seconds[first]


def row(job: str, rival: str, mine: tuple[float, float], theirs: tuple[float, float], share: float) -> list[object]:
    """Check that the results agree to a relative tolerance, and compare the times."""
    np.testing.assert_allclose(mine[0], theirs[0], rtol=share)
    return [job, rival, mine[1], theirs[1], theirs[1] / mine[1]]


def numpy_ridge(states: np.ndarray, target: np.ndarray) -> float:
    """The Gram product and solve alone: no centring, scaling or choice of strength."""
    gram = states.T @ states
    gram[np.diag_indices_from(gram)] += 1e-8 * len(states)
    return float(np.linalg.norm(np.linalg.solve(gram, states.T @ target)))


def sklearn_logistic(states: np.ndarray, labels: np.ndarray) -> float:
    """Twenty iterations of L-BFGS; the last state is the constant."""
    model = LogisticRegression(C=1e5 / len(states), fit_intercept=False, max_iter=20, tol=0)
    return float(np.linalg.norm(model.fit(states, labels).coef_[:, :-1]))


def network(units: int) -> Reservoir:
    """As near to materio's default network as ReservoirPy's settings go."""
    return Reservoir(units, sr=0.9, input_scaling=0.3, input_connectivity=1.0, bias=0.1, seed=1)


def reservoirpy_whole(units: int, series: np.ndarray, delays: int) -> float:
    """Draw a network, drive it and score it."""
    return float(memory_capacity(network(units) >> Ridge(1e-8), delays, series=series, test_size=0.3))


def reservoirpy_score(states: np.ndarray, series: np.ndarray, delays: int) -> float:
    """What memory_capacity does once it has the states."""
    targets, states = sliding_window_view(series[:, 0], delays + 1)[:, -2::-1], states[delays:]
    split = round(0.7 * len(states))
    predictions = Ridge(1e-8).fit(states[:split], targets[:split]).run(states[split:])
    return float(sum(np.corrcoef(p, y)[0, 1] ** 2 for p, y in zip(predictions.T, targets[split:].T, strict=True)))


def compare(folder: Path, program: str) -> Iterator[list[object]]:
    """Yield one row for each job."""
    subprocess.run(["go", "build", "-o", folder / "train", "./bench/train"], check=True)
    rng = np.random.default_rng(1)
    states = rng.normal(size=(100_000, 500))
    target = states @ rng.normal(size=500) + rng.normal(size=len(states))
    for job, words in [("fixed", "strength given"), ("ridge", "strength chosen")]:
        mine, theirs = ours(folder, job, states, target), best(partial(numpy_ridge, states, target))
        yield row(f"ridge, 100,000 × 500, {words}", "NumPy", mine, theirs, 0.01)

    pixels = rng.random(size=(20_000, 784), dtype=np.float32) - 0.5
    labels = np.argmax(pixels[:, :10] + rng.normal(0, 0.3, (len(pixels), 10)), axis=1)
    theirs = best(partial(sklearn_logistic, np.c_[pixels, np.ones(len(pixels), np.float32)], labels))
    mine = ours(folder, "logistic", pixels, labels)
    yield row("logistic, 20,000 × 785, 20 iterations", "scikit-learn", mine, theirs, 0.05)

    for units, rows, delays in MEMORY_SIZES:
        size, series = f"{units} states, {rows:,} rows, {delays} delays", rng.uniform(-1, 1, (rows, 1))
        mine, theirs = (
            ours(folder, "memory", units, rows, delays),
            best(partial(reservoirpy_whole, units, series, delays)),
        )
        yield row(f"memory of a network, {size}", "ReservoirPy", mine, theirs, 0.5)  # the networks are not the same
        states = network(units).run(series)
        mine, theirs = (
            ours(folder, "score", states, series, delays),
            best(partial(reservoirpy_score, states, series, delays)),
        )
        yield row(f"memory of a recording, {size}", "ReservoirPy", mine, theirs, 0.1)
        mine = ours(folder, "bare", states, series, delays)
        yield row(f"memory of a recording, {size}, same job", "ReservoirPy", mine, theirs, 0.1)

    series = rng.uniform(-1, 1, (100_000, 1))
    states = np.hstack([np.roll(series, k) for k in range(100)]) + rng.normal(0, 0.5, (len(series), 100))
    np.savez(folder / "recording.npz", u=series[:, 0], x=states)
    command = [program, "score", "memory", folder / "recording.npz", "--input", "u", "--threads", "1", "--json"]
    runs = [measure(command, {"GOMAXPROCS": "1"}) for _ in range(7)]
    mine = json.loads(runs[0].output)["score"], min(run.cpu_seconds for run in runs)
    calls = [ours(folder, "score", states, series, 50, first=True) for _ in range(3)]
    for rival, theirs in [("first call", min(calls)), ("best call", ours(folder, "score", states, series, 50))]:
        yield row("command line, 100,000 × 100 npz", f"materio in Go, {rival}", mine, theirs, 1e-6)


def main() -> None:
    """Print the comparison, and the kernel that OpenBLAS chose."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="./materio", help="the materio program")
    program = parser.parse_args().program
    warnings.simplefilter("ignore")  # scikit-learn warns about non-convergence
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        print_table(["job", "against", "materio (s)", "other (s)", "ratio"], compare(Path(folder), program))
        kernels = {pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas"}
        print("\nOpenBLAS kernel:", ", ".join(sorted(kernels)))


if __name__ == "__main__":
    main()
