"""Time rate-balance typed as equations against the built-in model, in a network of 1,000 wires on one thread.

Usage: python bench/equations.py PATH_TO_MATERIO
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import measure, print_table

BUILT_IN = 'model = "rate-balance"'
TYPED = """model = "equations"
conductance = "g_min*(1 - g) + g_max*g"
parameters = { kp0 = 2.555e-6, kd0 = 64.88, eta_p = 34.92, eta_d = 5.591, g_min = 1.015e-3, g_max = 2.723e-3 }
state.g = { rate = "kp0*exp(eta_p*abs(V))*(1 - g) - kd0*exp(-eta_d*abs(V))*g", range = [0, 1] }"""
EXPERIMENT = """stepping = "{stepping}"
duration = {duration}
network = {{ wires = 1000, degree = 10 }}
electrode = [
    {{ at = "left", drive = {{ shape = "sine", amplitude = 8, frequency = 2 }} }},
    {{ at = "right" }},
]
[junction]
{junction}
{extra}
"""


def run(program: str, folder: Path, text: str) -> tuple[float, np.ndarray]:
    """Return the least CPU time of three runs, and the source's current."""
    file, out = folder / "experiment.toml", folder / "out"
    file.write_text(text)
    command: list[str | Path] = [program, "run", file, "--out", out, "--force", "--no-report", "--threads", "1"]
    seconds = min(measure(command).cpu_seconds for _ in range(3))
    with np.load(out / "trace.npz") as trace:
        return seconds, trace["electrode_current"][:, 0]


def compare(program: str, stepping: str, extra: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        (built_in, expected), (typed, current) = (
            run(program, Path(folder), EXPERIMENT.format(stepping=stepping, duration=4, junction=law, extra=extra))
            for law in (BUILT_IN, TYPED)
        )
    difference = float(np.linalg.norm(current - expected) / np.linalg.norm(expected))
    return [stepping, extra or "none", built_in, typed, typed / built_in, difference]


if __name__ == "__main__":
    print_table(
        ["stepping", "spread", "built in, CPU s", "typed, CPU s", "ratio", "relative difference of the current"],
        (compare(sys.argv[1], s, extra) for s in ("fixed", "adaptive") for extra in ("", "spread.kd0 = 0.2")),
    )
