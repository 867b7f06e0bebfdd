package device

// RateBalance is the potentiation-depression rate-balance model (Montano, Milano and Ricciardi, 2022,
// doi:10.1088/2634-4386/ac4d86). Each step is exact at a constant voltage:
//
//	dg/dt = kp·(1 − g) − kd·g,  kp = kp0·exp(ηp·|V|),  kd = kd0·exp(−ηd·|V|)
//	G     = g_min·(1 − g) + g_max·g
type RateBalance struct {
	Kp0  float64 `key:"kp0" default:"2.555e-6" min:"0" max:"1e15" unit:"1/s" help:"rate of potentiation at 0 V"`
	Kd0  float64 `key:"kd0" default:"64.88" min:"0" max:"1e15" unit:"1/s" help:"rate of depression at 0 V"`
	EtaP float64 `key:"eta_p" default:"34.92" min:"0" unit:"1/V" help:"how fast potentiation rises with voltage"`
	EtaD float64 `key:"eta_d" default:"5.591" min:"0" unit:"1/V" help:"how fast depression falls with voltage"`
	GMin float64 `key:"g_min" default:"1.015e-3" min:"1e-24" max:"1e6" unit:"S" help:"minimum conductance"`
	GMax float64 `key:"g_max" default:"2.723e-3" min:"1e-24" max:"1e6" unit:"S" help:"maximum conductance"`
	G0   float64 `key:"g0" default:"0" min:"0" max:"1" help:"initial state"`
}

// BalanceKeys lists the parameters of the rate balance other than its start. A [Pullback] by these, in this order, has
// kernels of its own.
func BalanceKeys() []string { return []string{"g_min", "g_max", "kp0", "eta_p", "kd0", "eta_d"} }

var rateBalance = builtIn[RateBalance](Law{Name: "rate-balance"}, description{safe: true,
	conductance: "g_min + (g_max - g_min)*g", on: "sqrt(g_min*g_max)",
	fitted:      BalanceKeys(),
	definitions: map[string]string{"kp": "kp0*exp(eta_p*abs(V))", "kd": "kd0*exp(-eta_d*abs(V))"},
	states:      []stateText{{name: "g", start: "g0", low: "0", high: "1", rate: "kp - (kp + kd)*g"}},
})

// Law implements [Model].
func (*RateBalance) Law() Law { return rateBalance().law }

// Junction implements [Model].
func (r *RateBalance) Junction() Junction { return rateBalance().junctionOf(r) }

// Consistent implements [Model].
func (r *RateBalance) Consistent() error { return needBelow("g_min", r.GMin, "g_max", r.GMax) }
