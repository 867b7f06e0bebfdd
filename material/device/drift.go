package device

// Drift is the linear ion drift memristor (Strukov and others, Nature 453, 2008) with a decay term. It uses Biolek's
// window function, which lets x leave either end of [0, 1]:
//
//	R     = r_on·x + r_off·(1 − x)
//	dx/dt = k·I·window − x/τ,  window = 1 − x² if I > 0, else 1 − (1 − x)²
type Drift struct {
	ROn  float64 `key:"r_on" default:"100" min:"1e-6" max:"1e18" unit:"Ω" help:"resistance at x = 1"`
	ROff float64 `key:"r_off" default:"1.6e4" min:"1e-6" max:"1e24" unit:"Ω" help:"resistance at x = 0"`
	K    float64 `key:"k" default:"1e4" min:"0" max:"1e24" unit:"1/C" help:"change of state for each unit of charge: mobility·r_on/thickness²"`
	Tau  float64 `key:"tau" default:"10" min:"1e-15" unit:"s" help:"time constant of decay"`
	X0   float64 `key:"x0" default:"0.1" min:"0" max:"1" help:"initial state"`
}

// The window is (1 + x)·(1 − x) for a positive current and (2 − x)·x for a negative one, which splits the rate into a
// source and a loss.
var drift = builtIn[Drift](Law{Name: "drift", Polar: true}, description{safe: true,
	conductance: "1/(r_on*x + r_off*(1 - x))", on: "1/sqrt(r_on*r_off)",
	definitions: map[string]string{"up": "max(k*I, 0)", "gain": "up + up*x"},
	states: []stateText{{name: "x", start: "x0", low: "0", high: "1",
		source: "gain", loss: "gain + 1/tau + (up - k*I)*(2 - x)"}},
})

// Law implements [Model].
func (*Drift) Law() Law { return drift().law }

// Junction implements [Model].
func (d *Drift) Junction() Junction { return drift().junctionOf(d) }

// Consistent implements [Model].
func (d *Drift) Consistent() error { return needBelow("r_on", d.ROn, "r_off", d.ROff) }
