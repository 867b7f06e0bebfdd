import materio
import numpy as np
import pytest

TYPED = {
    "model": "equations",
    "conductance": "g_min*(1 - g) + g_max*g",
    "parameters": {"kp0": 2.555e-6, "kd0": 64.88, "eta_p": 34.92, "eta_d": 5.591, "g_min": 1.015e-3, "g_max": 2.723e-3},
    "state": {"g": {"rate": "kp0*exp(eta_p*abs(V))*(1 - g) - kd0*exp(-eta_d*abs(V))*g", "range": [0, 1]}},
}
BUILT_IN = {"model": "rate-balance"}
INPUTS = np.random.default_rng(1).uniform(2, 4, 100)


@pytest.mark.parametrize("stepping", ["fixed", "adaptive"])
@pytest.mark.parametrize("extra", [{}, {"spread": {"kd0": 0.3, "g_max": 0.1}, "noise": 0.01, "capacitance": 1e-7}])
def test_a_typed_network_runs_as_the_built_in_one(small, stepping, extra):
    typed, built_in = (
        materio.run(small | {"junction": law | extra, "stepping": stepping}, report=False)["junction_conductance"]
        for law in (TYPED, BUILT_IN)
    )
    assert built_in.max() > 2e-3
    np.testing.assert_allclose(typed, built_in, rtol=1e-6)


def test_a_typed_reservoir_and_its_snapshot(live):
    with materio.Reservoir(live | {"junction": TYPED}) as typed, materio.Reservoir(live) as built_in:
        np.testing.assert_allclose(typed.run(INPUTS), built_in.run(INPUTS), rtol=1e-6)
        snapshot, future = typed.snapshot(), typed.run(INPUTS)
        typed.restore(snapshot)
        np.testing.assert_array_equal(typed.run(INPUTS), future)


def test_typed_gradients_are_the_built_in_ones(small):
    drive, gradients = np.stack([INPUTS, 0 * INPUTS], axis=1), []
    for law in (TYPED, BUILT_IN):
        with materio.Differentiable(small | {"junction": law}, parameters=["eta_p"]) as network:
            response = network.forward(drive, eta_p=34.92)
            gradients.append(response.backward(current=response.current))
    for key in ("drive", "eta_p"):
        np.testing.assert_allclose(gradients[0][key], gradients[1][key], rtol=1e-6, atol=1e-18)


def test_a_typed_law_is_fitted_to_its_closed_form():
    time = np.linspace(0, 0.5, 101)
    table = {"time": time, "voltage": np.ones_like(time), "current": 1e-3 * (2 - np.exp(-time / 0.1))}
    law = {
        "model": "equations",
        "conductance": "g*(1 + x)",
        "parameters": {"g": 3e-3, "tau": 0.03},
        "state": {"x": {"rate": "(V^2 - x)/tau", "range": [0, 1]}},
    }
    electrodes = [{"wires": [0], "drive": {"shape": "constant"}}, {"wires": [1]}]
    experiment = {"network": {"crossbar": [1, 1]}, "junction": law, "electrode": electrodes}
    found = materio.fit(table, experiment=experiment, free=["g", "tau"], report=False)["junction"]
    assert found["parameters"] == pytest.approx({"g": 1e-3, "tau": 0.1}, rel=0.01)


def test_a_mistake_is_raised_with_its_column(small):
    with pytest.raises(materio.MaterioError, match="column 7"):
        materio.run(small | {"junction": TYPED | {"conductance": "g_min*h"}}, report=False)
