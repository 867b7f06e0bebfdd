"""A twin, and the experiment that it writes."""

from pathlib import Path

import materio
import numpy as np
import pytest


def test_a_twin_runs_as_its_meters_read_and_trains(tmp_path: Path) -> None:
    materio.twin(probe=tmp_path / "probe.csv", electrodes=2, rows=300)
    volts = np.loadtxt(tmp_path / "probe.csv", delimiter=",", skiprows=1)[:, 1]
    gaps = np.tile([0.01, 0.01, 0.03], 100)
    pad, level, before = np.empty(300), 0.0, 0.0
    for row, gap in enumerate(gaps):  # a divider of one half with τ = 20 ms, read 5 ms after each edge
        level += (before / 2 - level) * -np.expm1(-(gap - 0.005) / 0.02)
        level += (volts[row] / 2 - level) * -np.expm1(-0.005 / 0.02)
        pad[row], before = level, volts[row]
    noise = np.random.default_rng(1).normal(size=(2, 300))
    recording = {
        "time": np.cumsum(gaps),
        "in_V": volts,
        "in_I": 1e-4 * volts + 1e-7 * noise[0],
        "pad_V": pad + 0.1 + 1e-3 * noise[1],
        "pad_I": np.full(300, np.nan),
        "out_V": np.zeros(300),
    }
    with pytest.warns(Warning, match="say nothing"):
        result = materio.twin(recording, report=False)
    assert result["capacitors"]
    assert result["current_nrmse"] < 0.01
    assert result["undriven_electrodes"] == ["pad"]

    predicted = np.genfromtxt(result.path / "prediction.csv", delimiter=",", names=True)
    rows, file = predicted["run_row"].astype(int), result.path / "twin.toml"
    bare = materio.run(file, {"meter": []}, report=False)
    offsets = [electrode["offset"] for electrode in result["electrodes"]]
    np.testing.assert_allclose(bare["electrode_current"][rows, 0] + offsets[0], predicted["in_current"], atol=1e-12)
    np.testing.assert_allclose(bare["electrode_voltage"][rows, 1] + offsets[1], predicted["pad_voltage"], atol=1e-8)

    # The run and the recording each have 1 mV of noise. An offset that the run lacked would show in the mean.
    difference = (materio.run(file, report=False)["electrode_voltage"][rows, 1] - recording["pad_V"])[50:]
    assert abs(difference.mean()) < 5e-4
    assert difference.std() == pytest.approx(1e-3 * np.sqrt(2), rel=0.25)

    with pytest.warns(Warning) as notes:
        trained = materio.train(result.path / "train.toml", {"train.iterations": 2, "task.rows": 1000}, report=False)
    assert any("replace the [[meter]] tables" in str(note.message) for note in notes)
    assert trained["controls"] > 0
