"""Fits twins to hidden simulated chips, and to any recordings that are named, and prints their held-out errors.

A hidden chip has 150 wires with 30% spreads, and 16 pads behind 50 Ω. It plays materio's probing waveform for 19 s,
and its currents are read with a noise of 0.1% plus 1 µA. The fit is told neither the pads' places, nor the resistors,
nor the read delay. Controls for NARMA-10 are then trained on the twin alone, by its train.toml with the meters' true
noise. They are played on the twin and on the hidden chip, with 20,000 fresh inputs and the readouts fitted again.
Each chip takes several minutes, or about one with --no-training. Needs NumPy.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import measure, print_table

PADS, STEP, OHMS, VOLTS = 16, 2e-3, 50, 1.3
CHIP = """
[network]
wires = 150
degree = 10
seed = {seed}

[junction]
model = "rate-balance"
spread = {{ kp0 = 0.3, kd0 = 0.3, eta_p = 0.3, eta_d = 0.3, g_min = 0.3, g_max = 0.3 }}
"""


def place(pad: int) -> str:
    """Return the place of a pad, in an order that says nothing of the geometry."""
    row, column = divmod(int(np.random.default_rng(0).permutation(PADS)[pad]), 4)
    return f'pad = "pad_{row}_{column}"'


def electrodes(drive: str) -> str:
    """Return the hidden chip's electrodes; {pad} in their drive stands for the number."""
    tables = ['[[electrode]]\nname = "pad"\npads = { rows = 4, columns = 4, size = 0.3 }\n']
    for pad in range(PADS):
        own = drive.replace("{pad}", str(pad))
        tables.append(f'[[electrode]]\nname = "e{pad}"\n{place(pad)}\nresistance = {OHMS}\ndrive = {own}\n')
    return "\n".join(tables)


def record(binary: str, folder: Path, seed: int, delay: float, rows: int) -> Path:
    """Probe a hidden chip, and return the recording. The delay is a share of the time between rows."""
    probe = ["--rows", str(rows), "--volts", str(VOLTS), "--seed", str(seed)]
    measure([binary, "twin", "--probe", folder / "probe.csv", *probe])
    volts = np.loadtxt(folder / "probe.csv", delimiter=",", skiprows=1)[:, 1:]
    edges = np.r_[0, np.repeat((np.arange(1, rows) - delay) * STEP, 2), rows * STEP]
    header = ",".join(["time", *(f"e{pad}_voltage" for pad in range(PADS))])
    np.savetxt(folder / "played.csv", np.c_[edges, np.repeat(volts, 2, 0)], "%.17g", ",", header=header, comments="")
    drive = '{ shape = "file", file = "played.csv", column = "e{pad}_voltage", resample = true }'
    (folder / "chip.toml").write_text(f"dt = {STEP}\nsteps = {rows}\n{CHIP.format(seed=seed)}\n{electrodes(drive)}")
    measure([binary, "run", folder / "chip.toml", "--out", folder / "chip", "--no-report", "--threads", "1"])
    current = np.load(folder / "chip/trace.npz")["electrode_current"]
    current += np.random.default_rng(seed).normal(size=current.shape) * np.hypot(1e-3 * current, 1e-6)
    header += "".join(f",e{pad}_current" for pad in range(PADS))
    table = np.c_[np.arange(rows) * STEP, volts, current]
    np.savetxt(folder / "recording.csv", table, "%.8g", ",", header=header, comments="")
    return folder / "recording.csv"


def transfer(binary: str, folder: Path, seed: int) -> list[float]:
    """Train on the twin, and return the scores of those controls on the twin and the chip, and the delay line's."""
    flags = ["--set", "readout.relative_noise=1e-3", "--set", "readout.noise=1e-6", "--no-report", "--threads", "1"]
    measure([binary, "train", folder / "twin/train.toml", "--out", folder / "trained", "--set", "meter=[]", *flags])
    trained = folder / "trained/trained.toml"
    tables = re.split(r"(?m)^(?=\[)", trained.read_text())
    controls = "".join(table for table in tables if not re.match(r"\[+(network|junction|electrode)\b", table))
    (folder / "played.toml").write_text(controls + CHIP.format(seed=seed) + electrodes('{ shape = "input" }'))
    fresh = ["--set", "seed=77", "--set", "tolerance=3e-4", "--set", "task.rows=20000", "--json", *flags]
    runs = [
        measure([binary, "run", file, "--out", folder / f"run-{file.stem}", *fresh])
        for file in (trained, folder / "played.toml")
    ]
    on_twin, on_chip = (json.loads(run.output) for run in runs)
    return [on_twin["narma10_score"], on_chip["narma10_score"], on_chip["narma10_delay_line"]]


def fit(binary: str, name: str, recording: Path, *flags: str | Path) -> list[object]:
    usage = measure([binary, "twin", recording, "--json", "--no-report", "--threads", "1", *flags])
    result = json.loads(usage.output)
    errors = [
        " / ".join(f"{x:.3g}" for kind in ("voltage", "current") if (x := result[f"{model}{kind}_nrmse"]) is not None)
        for model in ("", "without_switching_", "linear_", "esn_")
    ]
    found = f"{'yes' if result['switching'] else 'no'}, {result['switching_gain']:.0%}"
    return [name, *errors, found, result["resistance"], usage.cpu_seconds]


def rows(arguments: argparse.Namespace) -> Iterator[list[object]]:
    for recording in arguments.recordings:
        yield [*fit(arguments.binary, recording.name, recording), "", "", ""]
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            recording = record(arguments.binary, folder, seed, arguments.delay, arguments.rows)
            row = fit(arguments.binary, f"hidden chip {seed}", recording, "--out", folder / "twin")
            yield [*row, *(["", "", ""] if arguments.no_training else transfer(arguments.binary, folder, seed))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the materio program")
    parser.add_argument("recordings", nargs="*", type=Path, help="of real chips")
    parser.add_argument("--seeds", nargs="*", type=int, default=[1], help="of the hidden chips")
    parser.add_argument("--delay", type=float, default=0.9, help="from a pulse's edge to its reading, in rows")
    parser.add_argument("--rows", type=int, default=9500)
    parser.add_argument("--no-training", action="store_true")
    header = ["chip", "twin, NRMSE", "without switching", "linear filter", "echo state", "switching, gain"]
    header += ["series Ω", "CPU s", "NARMA-10 on the twin", "on the chip", "delay line"]
    print_table(header, rows(parser.parse_args()))
