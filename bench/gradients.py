"""Times a value with its gradient beside JAX, with a dense Cholesky solve and with klujax, on one core.

Usage, from the root of the source: python3 bench/gradients.py ./materio [--wires 100 1000]
It needs Go, NumPy, jax and klujax. All take the same rate-balance steps in float64, and must agree on the gradient.
JAX gets whichever is faster for it of one member and eight, and its compilation is not counted.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import measure, print_table

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("program", type=Path)
parser.add_argument("--wires", type=int, nargs="+", default=[100, 1000])
arguments = parser.parse_args()

os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # so that no idle thread spins on the clock
os.environ |= {"MATERIO_PROGRAM": str(arguments.program.resolve()), "OPENBLAS_NUM_THREADS": "1", "JAX_ENABLE_X64": "1"}
sys.path.insert(0, str(Path(__file__).parents[1] / "python"))

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import klujax  # noqa: E402
import materio  # noqa: E402
import numpy as np  # noqa: E402

DT, MEMBERS = 1e-4, 8
# The steps times the wires of each model's timing.
WORK = dict.fromkeys(["rate-balance", "tunnelling", "drift", "vteam"], 200_000) | dict.fromkeys(
    ["memdiode", "dynamic-memdiode", "yakopcic", "stanford"], 20_000
)
EXPERIMENT = """
dt = 1e-4
network = {{ {network} }}
junction = {{ model = "{model}" }}
electrode = [{{ {source}, drive = {{ shape = "constant" }} }}, {{ {drain} }}]
"""


def write_network(wires, folder):
    """Return the largest cluster of a random network with its two far ends numbered last, and a file for each model."""
    layout = {"source": 'at = "leftmost"', "drain": 'at = "rightmost"'}
    scattered = folder / "scattered.toml"
    scattered.write_text(EXPERIMENT.format(network=f"wires = {wires}, degree = 10", model="rate-balance", **layout))
    run = materio.run(scattered, {"steps": 1}, report=False)
    pairs, label = run["junction_wires"], np.arange(wires)
    for _ in range(wires):
        np.minimum.at(label, pairs.ravel(), label[pairs[:, ::-1].ravel()])
    kept = np.flatnonzero(label == np.bincount(label).argmax())
    order = np.roll(kept[np.argsort(run["wire_ends"][kept, 0])], -1)
    place = np.full(wires, -1)
    place[order] = np.arange(len(order))
    pairs = place[pairs][(place[pairs] >= 0).all(axis=1)]
    np.savetxt(folder / "junctions.csv", pairs, fmt="%d", delimiter=",", header="wire_a,wire_b", comments="")
    layout = {"source": f"wires = [{len(order) - 2}]", "drain": f"wires = [{len(order) - 1}]"}
    for model in WORK:
        text = EXPERIMENT.format(network='junctions_file = "junctions.csv"', model=model, **layout)
        (folder / f"{model}.toml").write_text(text)
    return pairs


def jax_gradient(pairs, sparse):
    """Return the compiled value and gradient, by the source's voltages, of the sum of its squared currents."""
    a, b = pairs.T
    free = int(pairs.max()) - 1
    rows, columns = np.concatenate([a, b, a, b]), np.concatenate([a, b, b, a])
    inside = np.flatnonzero((rows < free) & (columns < free))
    cells, cell = np.unique(rows[inside] * free + columns[inside], return_inverse=True)
    at_source = np.flatnonzero((a == free) | (b == free))
    neighbour = a[at_source] + b[at_source] - free
    i, j = (cells // free).astype(np.int32), (cells % free).astype(np.int32)
    symbolic = klujax.analyze(i, j, free) if sparse else None

    def solve(values, load):
        if sparse:
            matrix = lambda x: jnp.zeros(free).at[i].add(values * x[j])  # noqa: E731
            inverse = lambda _, y: klujax.solve_with_symbol(i, j, jax.lax.stop_gradient(values), y, symbolic)  # noqa: E731
        else:
            factor = jax.scipy.linalg.cho_factor(jnp.zeros((free, free)).at[i, j].set(jax.lax.stop_gradient(values)))
            matrix = lambda x: jnp.zeros(free).at[i].add(values * x[j])  # noqa: E731
            inverse = lambda _, y: jax.scipy.linalg.cho_solve(factor, y)  # noqa: E731
        return jax.lax.custom_linear_solve(matrix, load, inverse, symmetric=True)  # one more solve, as an adjoint

    def step(state, volts):
        g = 1.015e-3 + (2.723e-3 - 1.015e-3) * state
        values = jnp.zeros(len(cells)).at[cell].add(jnp.concatenate([g, g, -g, -g])[inside])
        load = jnp.zeros(free + 2).at[neighbour].add(g[at_source] * volts)[:free]
        potential = jnp.concatenate([solve(values, load), jnp.array([volts, 0])])
        size = jnp.abs(potential[a] - potential[b])
        rise = 2.555e-6 * jnp.exp(34.92 * size)
        rate = rise + 64.88 * jnp.exp(-5.591 * size)
        current = jnp.sum(g[at_source] * (volts - potential[neighbour]))
        return state - (rise / rate - state) * jnp.expm1(-rate * DT), current

    return jax.value_and_grad(lambda drive: jnp.sum(jax.lax.scan(step, jnp.zeros(len(a)), drive)[1] ** 2))


def time_jax(pairs, sparse, drives, expected):
    """Return the least CPU time for each step and member."""
    function, times = jax_gradient(pairs, sparse), []
    for compiled, drive in ((jax.jit(function), drives[0]), (jax.jit(jax.vmap(function)), drives)):
        try:
            gradient = np.asarray(compiled(drive)[1])
        except NotImplementedError:  # klujax cannot batch every call
            continue
        np.testing.assert_allclose(np.atleast_2d(gradient)[0], expected, rtol=1e-6)
        for _ in range(2):
            began = time.process_time()
            jax.block_until_ready(compiled(drive))
            times.append((time.process_time() - began) / drive.size)
    return min(times)


def time_ours(timer, file, steps, members):
    return [float(x) for x in measure([timer, file, str(steps), str(members)]).output.split()]


def compare(wires, timer, folder):
    pairs, steps = write_network(wires, folder), WORK["rate-balance"] // wires
    drives = 2 + np.sin(np.arange(steps) / 10 + np.arange(MEMBERS)[:, None])
    with materio.Differentiable(folder / "rate-balance.toml", threads=1) as network:
        response = network.forward(np.stack([drives[0], 0 * drives[0]], axis=1))
        expected = response.backward(current=2 * response.current * [1, 0])["drive"][:, 0]
    dense, sparse = (time_jax(pairs, sparse, drives, expected) for sparse in (False, True))
    _, ours = time_ours(timer, folder / "rate-balance.toml", steps, MEMBERS)
    _, alone = time_ours(timer, folder / "rate-balance.toml", steps, 1)
    return wires, 1e6 * dense, 1e6 * sparse, 1e6 * ours, min(dense, sparse) / ours, 1e6 * alone


def costs(timer, folder):
    for wires in arguments.wires:
        write_network(wires, folder)
        for model, work in WORK.items():
            pairs = (time_ours(timer, folder / f"{model}.toml", work // wires, members) for members in (MEMBERS, 1))
            yield wires, model, *(gradient / plain for plain, gradient in pairs)


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    subprocess.run(["go", "build", "-o", scratch / "timer", "./bench/gradient"], check=True)
    print_table(
        ["wires", "JAX dense, µs", "klujax, µs", "materio in eight lanes, µs", "speed-up", "materio alone, µs"],
        (compare(wires, scratch / "timer", scratch) for wires in arguments.wires),
    )
    print()
    print_table(
        ["wires", "model", "gradient over a plain run, eight lanes", "one member"], costs(scratch / "timer", scratch)
    )
