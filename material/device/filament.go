package device

import (
	"cmp"
	"fmt"
	"math"

	"example.org/materio/cite"
)

// Filament holds the parameters that the filament junctions share. Their state λ starts at 0 and takes Euler steps:
//
//	|V| > v_set:    λ ← clamp(λ + dt·(|V| − v_set)·sign V, ±maximum)
//	|V| < v_reset:  λ ← sign λ · max(0, |λ| − dt·decay·(v_reset − |V|))
type Filament struct {
	ROn      float64 `key:"r_on" default:"1.29e4" min:"1e-6" max:"1e18" unit:"Ω" help:"resistance when on"`
	ROff     float64 `key:"r_off" default:"1.29e7" min:"1e-6" max:"1e24" unit:"Ω" help:"resistance when off"`
	VSet     float64 `key:"v_set" default:"1e-2" min:"0" unit:"V" help:"voltage above which the filament grows"`
	VReset   float64 `key:"v_reset" default:"1e-3" min:"0" unit:"V" help:"voltage below which the filament decays"`
	Decay    float64 `key:"decay" default:"10" min:"0" help:"rate of decay relative to growth"`
	Critical float64 `key:"critical" default:"0.1" min:"1e-30" unit:"V·s" help:"filament state from which the junction is on"`
}

func (f *Filament) consistent(maximum float64) error {
	return cmp.Or(
		needBelow("r_on", f.ROn, "r_off", f.ROff),
		needAtMost("v_reset", f.VReset, "v_set", f.VSet),
		needAtMost("critical", f.Critical, "maximum", maximum))
}

// filament is [builtIn] for a filament junction. Without an on level for its conductance, it is on from |λ| = critical.
// The step rounds the growth before adding it, as the published simulations do.
func filament[T any](name, conductance, on, sensitivity string) func() *compiled {
	return builtIn[T](Law{Name: name, OnByState: on == "", Citation: cite.InformationDynamics}, description{safe: true,
		conductance: conductance, on: cmp.Or(on, "critical"),
		definitions: map[string]string{
			"growth": "V - clamp(V, -v_set, v_set)",
			"loss":   "decay*max(v_reset - abs(V), 0)",
		},
		states: []stateText{{name: "lambda", low: "-maximum", high: "maximum", scale: "critical",
			sensitivity: sensitivity, rate: "growth - sign(lambda)*loss",
			step: "clamp(lambda - (min(dt*loss, max(-dt*loss, lambda)) - dt*growth), -maximum, maximum)"}},
	})
}

// Binary is the filament junction as a switch: G = 1/r_on from |λ| ≥ critical, and 1/r_off below.
type Binary struct {
	Filament
	Maximum float64 `key:"maximum" default:"0.15" above:"0" unit:"V·s" help:"largest filament state"`
}

var binarySwitch = filament[Binary]("binary", "if(abs(lambda) >= critical, 1/r_on, 1/r_off)", "", "")

// Law implements [Model].
func (*Binary) Law() Law { return binarySwitch().law }

// Junction implements [Model].
func (b *Binary) Junction() Junction { return binarySwitch().junctionOf(b) }

// Consistent implements [Model].
func (b *Binary) Consistent() error { return b.consistent(b.Maximum) }

// Tunnelling is the filament junction with low-bias tunnelling (Simmons, J. Appl. Phys. 34, 1963) across the remaining
// gap d, in nm. The exponent has φ² where Simmons has √φ, to reproduce the published nanowire studies:
//
//	d  = max(0, 5·(critical − |λ|)/critical)
//	Rt = (2/A)·d²/√φ · exp(C0·φ²·d)/J1
//	G  = 1/(Rt + r_on) + 1/r_off
type Tunnelling Binary

// The constants of the tunnel resistance.
const (
	TunnelGap     = 5          // nm, the gap at λ = 0
	TunnelArea    = 0.17       // A, in nm²
	TunnelBarrier = 0.81       // φ, in eV
	TunnelC0      = 10.19      // C0
	TunnelJ1      = 4.71307e-5 // J1
)

var tunnelling = filament[Tunnelling]("tunnelling", fmt.Sprintf("1/r_off + 1/(r_on + %v*%[2]s^2*exp(%[3]v*%[2]s))",
	2*TunnelGap*TunnelGap/(TunnelArea*math.Sqrt(TunnelBarrier)*TunnelJ1), "max(1 - abs(lambda)/critical, 0)",
	TunnelC0*TunnelBarrier*TunnelBarrier*TunnelGap), "", "40/critical")

// Law implements [Model].
func (*Tunnelling) Law() Law { return tunnelling().law }

// Junction implements [Model].
func (t *Tunnelling) Junction() Junction { return tunnelling().junctionOf(t) }

// Consistent implements [Model].
func (t *Tunnelling) Consistent() error { return t.consistent(t.Maximum) }

// Quantised is the filament junction that gains a quantum 1/r_on with each multiple of critical:
//
//	G = max(1/r_off, floor(|λ|/critical)/r_on)
type Quantised struct {
	Filament
	Maximum float64 `key:"maximum" default:"0.55" above:"0" unit:"V·s" help:"largest filament state; it sets the number of quanta"`
}

var quantised = filament[Quantised]("quantised", "max(1/r_off, floor(abs(lambda)/critical)/r_on)",
	"sqrt(floor(maximum/critical)/(r_on*r_off))", "")

// Law implements [Model].
func (*Quantised) Law() Law { return quantised().law }

// Junction implements [Model].
func (q *Quantised) Junction() Junction { return quantised().junctionOf(q) }

// Consistent implements [Model].
func (q *Quantised) Consistent() error { return q.consistent(q.Maximum) }
