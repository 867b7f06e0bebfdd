package device

import (
	"example.org/materio/cite"
)

// Memdiode is a second-order halide perovskite synapse, with a long-term weight w, ionic polarisation x and recent
// activity u. Its first terminal is the silver electrode. A step of any length is accurate, and a long rest at 0 V is
// solved in closed form.
//
//	dx/dt = r0·|V|·(1 + c·u)·(sgn V − x) − x/τ,  τ = tau_p if x > 0, else tau_m
//	du/dt = ru·|V|·(1 − u) − u/tau_u
//	dw/dt = u·[kp·(1 − w)·max(x − theta_p, 0) − km·w·max(−x − theta_m, 0)]
//	G     = (g_min + (g_max − g_min)·w)·(1 + b·u)
//	I     = G·v_read·d(V)/d(v_read),  d(V) = exp(V/v_forward) − exp(−V/v_reverse)
type Memdiode struct {
	R0       float64 `key:"r0" default:"0.45" min:"0" max:"1e4" unit:"1/(V·s)" help:"rate of ionic drift"`
	C        float64 `key:"c" default:"17" min:"0" max:"1e3" help:"boost of the drift by activity"`
	TauP     float64 `key:"tau_p" default:"0.09" min:"1e-6" max:"1e6" unit:"s" help:"time constant of back diffusion from positive polarisation"`
	TauM     float64 `key:"tau_m" default:"0.4" min:"1e-6" max:"1e6" unit:"s" help:"time constant of back diffusion from negative polarisation"`
	Ru       float64 `key:"ru" default:"3" min:"0" max:"1e6" unit:"1/(V·s)" help:"rate at which activity rises"`
	TauU     float64 `key:"tau_u" default:"0.35" min:"1e-6" max:"1e6" unit:"s" help:"time constant of the decay of activity"`
	ThetaP   float64 `key:"theta_p" default:"0.41" min:"0" max:"1" help:"polarisation needed to potentiate"`
	ThetaM   float64 `key:"theta_m" default:"0.45" min:"0" max:"1" help:"negative polarisation needed to depress"`
	Kp       float64 `key:"kp" default:"3" min:"0" max:"1e6" unit:"1/s" help:"rate of potentiation"`
	Km       float64 `key:"km" default:"1.5" min:"0" max:"1e6" unit:"1/s" help:"rate of depression"`
	GMin     float64 `key:"g_min" default:"0.5e-6" min:"1e-24" max:"1e6" unit:"S" help:"minimum conductance at rest"`
	GMax     float64 `key:"g_max" default:"15e-6" min:"1e-24" max:"1e6" unit:"S" help:"maximum conductance at rest"`
	B        float64 `key:"b" default:"1" min:"0" max:"1e6" help:"short-term gain of conductance with activity"`
	VForward float64 `key:"v_forward" default:"1.5" min:"1e-3" max:"1e6" unit:"V" help:"voltage scale of the forward current"`
	VReverse float64 `key:"v_reverse" default:"6" min:"1e-3" max:"1e6" unit:"V" help:"voltage scale of the reverse current"`
	VRead    float64 `key:"v_read" default:"0.1" min:"1e-9" unit:"V" help:"voltage at which I/V is the conductance"`
	W0       float64 `key:"w0" default:"0.5" min:"0" max:"1" help:"initial weight"`
}

// The indices of the memdiode's states in [Junctions.State].
const (
	MemdiodeW = iota
	MemdiodeX
	MemdiodeU
)

var memdiode = builtIn[Memdiode](Law{Name: "memdiode", Polar: true, Citation: cite.Memdiode}, description{
	safe:        true,
	conductance: "(g_min + (g_max - g_min)*w)*(1 + b*u)", on: "sqrt(g_min*g_max)",
	current: "G*(expm1(V/v_forward) - expm1(-V/v_reverse))" +
		"*(v_read/(expm1(v_read/v_forward) - expm1(-v_read/v_reverse)))",
	states: []stateText{
		MemdiodeW: {name: "w", start: "w0", low: "0", high: "1",
			rate: "u*(kp*(1 - w)*max(x - theta_p, 0) - km*w*max(-theta_m - x, 0))"},
		MemdiodeX: {name: "x", low: "-1", high: "1", scale: "1", kinks: []string{"0", "theta_p", "-theta_m"},
			rate: "r0*(1 + c*u)*(V - abs(V)*x) - x*if(x > 0, 1/tau_p, 1/tau_m)"},
		MemdiodeU: {name: "u", low: "0", high: "1", rate: "ru*abs(V) - (ru*abs(V) + 1/tau_u)*u"},
	},
	explicit: &explicitText{
		fastest: "abs(V)*(r0*(1 + c) + ru) + (1/tau_u + 1/min(tau_p, tau_m) + max(kp, km))",
		quiet:   "max(abs(V), x - theta_p, -theta_m - x) <= 0",
		settled: "30*(tau_u + max(tau_p, tau_m))",
	},
})

// Law implements [Model].
func (*Memdiode) Law() Law { return memdiode().law }

// Junction implements [Model].
func (m *Memdiode) Junction() Junction { return memdiode().junctionOf(m) }

// Consistent implements [Model].
func (m *Memdiode) Consistent() error {
	if err := needAtMost("v_read", m.VRead, "100·v_forward", 100*m.VForward); err != nil {
		return err
	}
	return needBelow("g_min", m.GMin, "g_max", m.GMax)
}
