"""Make the recordings for features.py, in a process of its own. Usage: feature_inputs.py KIND FILE SEED SIZE..."""

import sys
from pathlib import Path

import materio
import numpy as np
from scipy.signal import lfilter
from twin import record

Columns = dict[str, np.ndarray]


def reservoir(rng: np.random.Generator, rows: int, states: int) -> Columns:
    """Noisy leaky integrators of one input u."""
    u = rng.uniform(-1, 1, rows)
    filtered = (lfilter([0, 0.5], [1, -decay], u) for decay in np.linspace(0.1, 0.9, states))
    return {"u": u} | {f"s{i}": np.tanh(x) + 0.01 * rng.normal(size=rows) for i, x in enumerate(filtered)}


def trials(rng: np.random.Generator, rows: int, states: int) -> Columns:
    """The same in trials of 500 rows, with a gap in one row of 200."""
    columns = reservoir(rng, rows, states)
    for row in rng.choice(rows, rows // 200, replace=False):
        columns[f"s{rng.integers(states)}"][row] = np.nan
    return columns | {"trial": np.arange(rows) // 500}


def chain(rng: np.random.Generator, rows: int, series: int) -> Columns:
    """Each series drives the next."""
    columns = [rng.normal(size=rows)]
    while len(columns) < series:
        columns.append(lfilter([1], [1, -0.4], 0.6 * np.roll(columns[-1], 2) + rng.normal(size=rows)))
    return {f"s{i}": column for i, column in enumerate(columns)}


def sweep(rng: np.random.Generator, rows: int) -> Columns:
    """A memdiode under a triangular voltage."""
    settings = {"dt": 4 / rows, "junction.kp": 4.4, "junction.g_max": 2.2e-5, "record.signals": []}
    run = materio.run(materio.starter("memdiode"), settings, report=False)
    current = run["electrode_current"][:, 0] * rng.normal(1, 0.01, rows)
    return {"time": run["time"], "voltage": run["electrode_voltage"][:, 0], "current": current}


def conductance(rng: np.random.Generator, rows: int) -> Columns:
    """A trace whose jumps come in bursts, with lengths from a power law."""
    events = np.zeros(rows)
    for start in rng.choice(rows, rows // 500, replace=False):
        events[start : start + 4 * min(rng.zipf(2), 200) : 4] = 1
    return {"time": 1e-4 * np.arange(rows), "conductance": 1e-4 + 1e-6 * (np.cumsum(events) % 2)}


def chip(rng: np.random.Generator, rows: int) -> Columns:
    """The hidden chip of twin.py."""
    table = np.genfromtxt(
        record(str(materio.program()), Path(), int(rng.integers(999)), 0.9, rows), names=True, delimiter=","
    )
    return {name: table[name] for name in table.dtype.names or ()}


if __name__ == "__main__":
    kind, file, seed, *sizes = sys.argv[1:]
    data = globals()[kind](np.random.default_rng(int(seed)), *map(int, sizes))
    if file.endswith(".npz"):
        np.savez(file, **data)
    else:
        np.savetxt(file, np.column_stack(list(data.values())), "%.9g", ",", header=",".join(data), comments="")
