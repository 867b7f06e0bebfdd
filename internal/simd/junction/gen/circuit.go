package gen

import "example.org/materio/internal/simd/junction/slot"

// circuitKernels are the kernels that a circuit needs with any junction law.
var circuitKernels = []kernel{
	{"Scale", "multiplies x by gain", []string{"x", "gain"}, false, 2, scale},
	{"Gain", "sets gain to intact·2^doublings", []string{"gain", "intact", "doublings"}, false, 2, gain},
	{"Linearise", "takes the tangent of each active junction's current",
		[]string{"tangent", "intercept", "current", "slope", "voltage"}, false, 2, linearise},
	{"Mismatch", "raises the table's maxima", []string{"tangent", "intercept", "current", "voltage"},
		false, 2, mismatch},
	{"AddCapacitor", "adds the backward Euler companion of a capacitor",
		[]string{"matrix", "offset", "tangent", "intercept", "before"}, false, 2, addCapacitor},
}

func scale(m maths) { m.store("x", m.mul(m.load("x"), m.load("gain"))) }

func gain(m maths) { m.store("gain", m.mul(m.exp2(m.load("doublings")), m.load("intact"))) }

func linearise(m maths) {
	update := func(array string, where int, x value) value {
		x = m.ifLess(m.constant(0), m.coefficient(where), x, m.load(array))
		m.store(array, x)
		return x
	}
	tangent := update("tangent", slot.CircuitRefresh, m.load("slope"))
	update("intercept", slot.CircuitActive, m.fnma(tangent, m.load("voltage"), m.load("current")))
}

func mismatch(m maths) {
	raise := func(k int, x value) {
		// Taking the minimum turns a NaN, which the maximum would drop, into a huge number.
		m.assign(m.coefficient(k), m.max(m.min(m.abs(x), m.constant(1e300)), m.coefficient(k)))
	}
	predicted := m.fma(m.load("tangent"), m.load("voltage"), m.load("intercept"))
	raise(slot.CircuitLargest, predicted)
	raise(slot.CircuitMismatch, m.sub(m.load("current"), predicted))
}

func addCapacitor(m maths) {
	capacitor := m.coefficient(slot.CircuitCapacitor)
	m.store("matrix", m.add(m.load("tangent"), capacitor))
	m.store("offset", m.fnma(m.load("before"), capacitor, m.load("intercept")))
}
