"""Trains each starter on three devices, and prints the confirmed scores beside their rivals.

Usage: python3 bench/training.py ./materio [--devices 1 2 3] [--cases narma10 gates] [--keep DIR]
Each training takes up to two minutes.
"""

import argparse
import json
import tempfile
from pathlib import Path

from timing import measure, print_table

CASES = {
    "narma10": ("train-narma10", []),
    "narma10-clocked": ("train-narma10", ["readout.clock=12", "train.iterations=800", "task.rows=8000"]),
    "forecast": ("train-forecast", []),
    "memory": ("train-memory", []),
    "gates": ("train-gates", []),
}
COLUMNS = ["weights", "controls", "score", "untrained", "delay_line", "echo_state", "frozen_junctions", "tenfold_noise"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("program", type=Path)
parser.add_argument("--devices", type=int, nargs="+", default=[1, 2, 3])
parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
parser.add_argument("--keep", type=Path, help="an empty folder that keeps the results")
arguments = parser.parse_args()


def train(case, device):
    starter, settings = CASES[case]
    file = Path(__file__).parents[1] / "experiment" / "starters" / f"{starter}.toml"
    with tempfile.TemporaryDirectory() as temporary:
        out = Path(arguments.keep or temporary, f"{case}-{device}")
        changes = [f"--set={setting}" for setting in (*settings, f"network.seed={device}")]
        usage = measure([arguments.program.resolve(), "train", file, *changes, "--out", out, "--json"])
    summary = json.loads(usage.output)
    values = ("" if summary[name] is None else f"{summary[name]:.4g}" for name in COLUMNS)
    return case, device, *values, usage.cpu_seconds, usage.wall_seconds


print_table(
    ["case", "device", *COLUMNS, "CPU s", "wall s"],
    (train(case, device) for case in arguments.cases for device in arguments.devices),
)
