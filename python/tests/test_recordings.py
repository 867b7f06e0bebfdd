import materio
import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def coupled():
    x, noise = np.random.default_rng(1).normal(size=(2, 500))
    return pd.DataFrame({"x": x, "y": np.roll(x, 1) + noise, "z": x + noise})


@pytest.fixture
def delay_line():
    u = np.random.default_rng(2).uniform(-1, 1, 2000)
    return pd.DataFrame({"u": u} | {f"s{delay}": np.roll(u, delay) for delay in (1, 2, 3)})


def test_every_form_of_data_gives_the_closed_form(coupled):
    exact = -np.log(1 - coupled.corr().loc["x", "z"] ** 2) / 2
    coupled.to_csv("data.csv", index=False)
    for data, source, target in [
        (coupled, "x", "z"),
        ("data.csv", "x", "z"),
        (dict(coupled.items()), "x", "z"),
        (coupled.to_records(), "x", "z"),
        (coupled.to_numpy(), 0, 2),
        (coupled.astype("Float64").rename(columns={"x": "file", "z": "it's µ, /2"}), "file", "it's µ, /2"),
        (None, coupled["x"], coupled["z"].tolist()),
    ]:
        estimate = materio.info("mi", data, source=source, target=target, estimator="gaussian", scale="standard")
        assert estimate["value"] == pytest.approx(exact, rel=1e-9)


def test_pairs_and_locals(coupled):
    coupled.index = pd.date_range("2020", periods=len(coupled), freq="s", tz="UTC")
    estimate = materio.info("te", coupled[["x", "y"]], all_pairs=True, locals=True, estimator="gaussian")
    values = estimate.table.set_index(["source", "target"])["value"]
    assert values["x", "y"] > 0.2 > 0.02 > values["y", "x"] and len(values) == 2
    np.testing.assert_allclose(estimate["locals"][1:].mean(axis=0), values)
    one = materio.info("te", coupled, source="x", target="y", locals=True, estimator="gaussian")
    np.testing.assert_allclose(one["locals"], estimate["locals"][:, 0], atol=1e-12)
    assert one.table["value"].tolist() == [one["value"]]


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda frame: frame.astype("Float64").mask(frame > -9), "only gaps"),
        (lambda frame: {"x": np.ma.masked_greater(frame["x"], -9), "y": frame["y"]}, "only gaps"),
        (lambda frame: frame.set_axis(["x", "y", "y"], axis=1), "two columns"),
        (lambda frame: frame[["x"]], '^data.npz has no column "y"'),
        (lambda frame: frame * 1j, "no real numbers"),
    ],
)
def test_faulty_data_is_refused(coupled, change, message):
    with pytest.raises(materio.InputError, match=message):
        materio.info("mi", change(coupled), source="x", target="y")


def test_notes_become_warnings_and_wrong_options_errors(coupled):
    with pytest.warns(materio.MaterioWarning, match="history has no effect") as caught:
        materio.info("mi", coupled, source="x", target="y", history=2)
    assert caught[0].filename == __file__
    with pytest.raises(materio.InputError, match="unknown flag: --histry"):
        materio.info("mi", coupled, source="x", target="y", histry=2)


@pytest.mark.filterwarnings("ignore::materio.MaterioWarning")
def test_a_delay_line_remembers_as_many_inputs_as_it_has_taps(delay_line):
    named = materio.score("memory", delay_line, input="u", delays=3)
    arrays = materio.score("memory", input=delay_line["u"], states=delay_line.to_numpy()[:, 1:], delays=3, report=False)
    assert named["score"] == pytest.approx(3, abs=1e-3) and named["chance"] < 0.1
    assert arrays.summary == named.summary
    assert named.report().exists()


@pytest.mark.filterwarnings("ignore::materio.MaterioWarning")
def test_a_saved_readout_predicts(delay_line):
    target, states = 2 * delay_line["s1"] - delay_line["s3"], delay_line[["s1", "s2", "s3"]]
    materio.score("regression", input=delay_line["u"], states=states, target=target, save="readout.json", report=False)
    np.testing.assert_allclose(materio.predict("readout.json", states=states).iloc[:, 0], target, atol=1e-3)


@pytest.mark.filterwarnings("ignore::materio.MaterioWarning")
def test_classes_may_be_text():
    rng = np.random.default_rng(3)
    kinds = np.repeat(rng.integers(2, size=100), 5)
    frame = pd.DataFrame({"u": rng.normal(size=500), "s": kinds + 0.01 * rng.normal(size=500)})
    frame["label"] = pd.Categorical.from_codes(kinds, ["low", "hïgh"])
    result = materio.score("classify", frame, input="u", length=5, report=False)
    assert (result["score"], sorted(result["classes"])) == (1, ["hïgh", "low"])


@pytest.mark.filterwarnings("ignore::materio.MaterioWarning")
def test_a_fit_recovers_parameters_and_feeds_an_experiment():
    device = materio.starter("memdiode") | {"dt": 0.01, "stepping": "fixed"}  # each sample is held
    truth = materio.run(device, {"junction.kp": 5, "junction.g_max": 2e-5}, report=False).table
    noise = 1 + 0.001 * np.random.default_rng(4).normal(size=len(truth))
    measured = pd.DataFrame({"V": truth["silver_voltage"], "I (nA)": 1e9 * truth["silver_current"] * noise})
    for circuit in ({"model": "memdiode"}, {"experiment": device}):
        found = materio.fit(
            measured,
            free=["kp", "g_max"],
            guess={"kp": 2},
            bound={"kp": (1, 10)},
            fix={"w0": 0.5},
            predict=measured[:99],
            starts=2,
            report=False,
            **circuit,
        )
        np.testing.assert_allclose(found.table.loc[["kp", "g_max"], "value"], [5, 2e-5], rtol=0.01)
    assert found.table.loc["kp", "high"] == 10 and [r["held_out"] for r in found["recordings"]] == [False, True]
    again = materio.run(device | {"junction": found["junction"]}, report=False).table
    np.testing.assert_allclose(again["silver_current"], truth["silver_current"], rtol=0.01, atol=1e-12)
    found.to_mat("fit.mat")


@pytest.mark.filterwarnings("ignore::materio.MaterioWarning")
def test_score_takes_trials_gaps_and_several_samples_for_each_input(tmp_path):
    u = np.random.default_rng(1).uniform(-1, 1, (40, 20))
    late = np.pad(u, ((0, 0), (1, 0)))[:, :-1].ravel()
    late[333] = np.nan
    trials = materio.score("memory", input=u.ravel(), states=late, trial=np.arange(800) // 20, delays=1, report=False)
    assert (trials["score"], trials["trials"], trials["skipped_rows"]) == (pytest.approx(1), 40, 1)

    samples = np.column_stack([np.roll(u.ravel(), 1), np.roll(u.ravel(), 2)]).ravel()
    held = materio.score("memory", input=u.ravel(), states=samples, delays=2, report=False)
    np.savetxt(tmp_path / "input.txt", u.ravel())
    apart = materio.score("memory", input=tmp_path / "input.txt", states=samples, delays=2, report=False)
    assert held["samples"] == 2 and held["score"] == pytest.approx(2) and apart["score"] == pytest.approx(2)


@pytest.mark.filterwarnings("ignore::materio.MaterioWarning")
def test_typed_equations_are_fitted_and_run_again():
    time = np.arange(40) / 4
    voltage = np.cos(3 * time)
    measured = {"time": time, "voltage": voltage, "current": voltage * (1e-6 + 1e-3 * np.exp(-time / 2))}
    device = {
        "duration": 1,
        "network": {"crossbar": [1, 1]},
        "junction": {
            "model": "equations",
            "conductance": "g_off + g*x",
            "parameters": {"g_off": 5e-6, "g": 1e-4, "tau": 0.1},
            "state": {"x": {"rate": "-x/tau", "start": 1, "range": [0, 1]}},
        },
        "electrode": [{"wires": [0], "drive": {"shape": "sine"}}, {"wires": [1]}],
    }
    found = materio.fit(measured, experiment=device, guess={"tau": 30}, fix={"g_off": 1e-6, "x.start": 1}, report=False)
    assert found["junction"]["parameters"] == pytest.approx({"g_off": 1e-6, "g": 1e-3, "tau": 2}, rel=1e-4)
    materio.run(device | {"junction": found["junction"]}, report=False)
