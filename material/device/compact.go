package device

import (
	"cmp"

	"example.org/materio/fault"
)

// Compact holds the parameters that the compact memristor models share. Their state x runs from 0 (off) to 1 (on), and
// their equations are in v = polarity·V, whose positive values set.
type Compact struct {
	X0       float64 `key:"x0" default:"0" min:"0" max:"1" help:"initial state, from 0 (off) to 1 (on)"`
	Polarity int     `key:"polarity" default:"1" min:"-1" max:"1" help:"1 if a positive voltage sets, or -1 if a negative one does"`
	// These add to the published models, which their defaults leave as they are.
	Leak       float64 `key:"leak" default:"0" min:"0" max:"1e6" unit:"S" help:"conductance of a path beside the device"`
	Relaxation float64 `key:"relaxation" default:"0" min:"0" max:"1e24" unit:"1/s" help:"rate at which the state relaxes to x_rest, at any voltage"`
	XRest      float64 `key:"x_rest" default:"0" min:"0" max:"1" help:"state to which the device relaxes"`
}

// Consistent implements [Model].
func (c *Compact) Consistent() error {
	if c.Polarity == 0 {
		return fault.Inputf("polarity is 0; it must be 1 or -1")
	}
	return nil
}

// compact is [builtIn] for a model whose current and rate are texts of v and x.
func compact[T any](name, citation, current, rate string, definitions map[string]string) func() *compiled {
	definitions["v"] = "polarity*V"
	rate += " + relaxation*(x_rest - x)"
	return builtIn[T](Law{Name: name, Polar: true, Citation: citation}, description{
		current: "polarity*(" + current + ") + leak*V", definitions: definitions,
		states: []stateText{{name: "x", rate: rate, start: "x0", low: "0", high: "1"}}})
}

// DynamicMemdiode is the dynamic memdiode model (Aguirre, Suñé and Miranda, Micromachines 13, 330, 2022) without
// snapback: a diode-like current whose scale and steepness follow the state.
type DynamicMemdiode struct {
	IOff     float64 `key:"i_off" default:"2e-6" min:"1e-30" max:"1e6" unit:"A" help:"current scale when off"`
	IOn      float64 `key:"i_on" default:"2e-4" min:"1e-30" max:"1e6" unit:"A" help:"current scale when on"`
	AOff     float64 `key:"a_off" default:"6" above:"0" unit:"1/V" help:"steepness of the current when off"`
	AOn      float64 `key:"a_on" default:"5" above:"0" unit:"1/V" help:"steepness of the current when on"`
	Beta     float64 `key:"beta" default:"0.5" min:"0" max:"1" help:"share of the steepness that goes to the forward current; 0.5 does not rectify"`
	Gamma    float64 `key:"gamma" default:"0" min:"0" help:"exponent that slows the end of the reset (snapforward)"`
	EtaSet   float64 `key:"eta_set" default:"15" min:"0" unit:"1/V" help:"how fast the rate of setting rises with voltage"`
	EtaReset float64 `key:"eta_reset" default:"4" min:"0" unit:"1/V" help:"how fast the rate of resetting rises with voltage"`
	VSet     float64 `key:"v_set" default:"0.8" unit:"V" help:"voltage at which setting takes tau0"`
	VReset   float64 `key:"v_reset" default:"1.3" unit:"V" help:"magnitude of the voltage at which resetting takes tau0"`
	Tau0     float64 `key:"tau0" default:"1" min:"1e-30" unit:"s" help:"time constant at those voltages"`
	Compact
}

var dynamicMemdiode = compact[DynamicMemdiode]("dynamic-memdiode",
	"Aguirre, Suñé and Miranda, Micromachines 13, 330 (2022), doi:10.3390/mi13020330",
	"(i_off + (i_on - i_off)*x)*(expm1(beta*av) - expm1((beta - 1)*av))",
	"((v >= 0) - x)*exp(if(v >= 0, eta_set*(v - v_set), -eta_reset*x^gamma*(v + v_reset)))/tau0",
	map[string]string{"av": "(a_off + (a_on - a_off)*x)*v"})

// Law implements [Model].
func (*DynamicMemdiode) Law() Law { return dynamicMemdiode().law }

// Junction implements [Model].
func (m *DynamicMemdiode) Junction() Junction { return dynamicMemdiode().junctionOf(m) }

// Yakopcic is the generalised memristor model of Yakopcic and others (IEEE TCAD 32, 1201, 2013), with a branch of the
// current for each of on and off (IEEE TCAD 39, 1084, 2020). Keys end in _p for v ≥ 0, and in _n for v < 0.
type Yakopcic struct {
	GOnP       float64 `key:"g_on_p" default:"0.17" min:"1e-30" max:"1e6" unit:"A" help:"current scale when on, at positive voltages"`
	GOnN       float64 `key:"g_on_n" default:"0.17" min:"1e-30" max:"1e6" unit:"A" help:"current scale when on, at negative voltages"`
	GOffP      float64 `key:"g_off_p" default:"0.0017" min:"0" max:"1e6" unit:"A" help:"current scale when off, at positive voltages"`
	GOffN      float64 `key:"g_off_n" default:"0.0017" min:"0" max:"1e6" unit:"A" help:"current scale when off, at negative voltages"`
	BOnP       float64 `key:"b_on_p" default:"0.05" above:"0" unit:"1/V" help:"steepness of the current when on, at positive voltages"`
	BOnN       float64 `key:"b_on_n" default:"0.05" above:"0" unit:"1/V" help:"steepness of the current when on, at negative voltages"`
	BOffP      float64 `key:"b_off_p" default:"0.05" above:"0" unit:"1/V" help:"steepness of the current when off, at positive voltages"`
	BOffN      float64 `key:"b_off_n" default:"0.05" above:"0" unit:"1/V" help:"steepness of the current when off, at negative voltages"`
	AP         float64 `key:"a_p" default:"4000" min:"0" max:"1e24" unit:"1/s" help:"rate of setting"`
	AN         float64 `key:"a_n" default:"4000" min:"0" max:"1e24" unit:"1/s" help:"rate of resetting"`
	VtP        float64 `key:"vt_p" default:"0.16" min:"0" unit:"V" help:"threshold of setting"`
	VtN        float64 `key:"vt_n" default:"0.15" min:"0" unit:"V" help:"magnitude of the threshold of resetting"`
	KneeP      float64 `key:"knee_p" default:"0.3" min:"0" below:"1" help:"share of the way from which setting slows"`
	KneeN      float64 `key:"knee_n" default:"0.5" min:"0" below:"1" help:"share of the way from which resetting slows"`
	AlphaP     float64 `key:"alpha_p" default:"1" min:"0" help:"how sharply setting slows beyond the knee"`
	AlphaN     float64 `key:"alpha_n" default:"5" min:"0" help:"how sharply resetting slows beyond the knee"`
	SteepnessP float64 `key:"steepness_p" default:"1" above:"0" unit:"1/V" help:"how fast the rate of setting rises with voltage; 1 is the published model"`
	SteepnessN float64 `key:"steepness_n" default:"1" above:"0" unit:"1/V" help:"how fast the rate of resetting rises with voltage; 1 is the published model"`
	Compact
}

var yakopcic = compact[Yakopcic]("yakopcic",
	"Yakopcic and others, IEEE Trans. Comput.-Aided Des. 32, 1201 (2013)",
	"x*if(v >= 0, g_on_p, g_on_n)*sinh(if(v >= 0, b_on_p, b_on_n)*v)"+
		" + (1 - x)*if(v >= 0, g_off_p, g_off_n)*sinh(if(v >= 0, b_off_p, b_off_n)*v)",
	"speed*window",
	map[string]string{
		"room":   "if(v >= 0, 1 - x, x)",
		"edge":   "if(v >= 0, 1 - knee_p, 1 - knee_n)",
		"window": "if(room >= edge, 1, exp(if(v >= 0, alpha_p, alpha_n)*(room - edge))*room*(1/edge))",
		"speed":  "if(v >= 0, a_p, -a_n)*max(exp(v*if(v >= 0, steepness_p, -steepness_n)) - onset, 0)",
		"onset":  "if(v >= 0, exp(steepness_p*vt_p), exp(steepness_n*vt_n))",
	})

// Law implements [Model].
func (*Yakopcic) Law() Law { return yakopcic().law }

// Junction implements [Model].
func (m *Yakopcic) Junction() Junction { return yakopcic().junctionOf(m) }

// Stanford is the Stanford RRAM model (Jiang and others, IEEE TED 63, 1884, 2016) at a constant temperature and
// without noise: tunnelling across a gap that field-assisted hopping of ions closes and opens.
type Stanford struct {
	I0          float64 `key:"i0" default:"1e-3" min:"1e-30" unit:"A" help:"current scale at a gap of 0"`
	V0          float64 `key:"v0" default:"0.25" min:"1e-9" unit:"V" help:"voltage scale of the current"`
	G0          float64 `key:"g0" default:"0.25e-9" min:"1e-15" unit:"m" help:"gap over which the current falls by a factor of e"`
	A0          float64 `key:"a0" default:"0.25e-9" above:"0" max:"1e-6" unit:"m" help:"hopping distance"`
	Thickness   float64 `key:"thickness" default:"12e-9" min:"1e-12" max:"1e-3" unit:"m" help:"thickness of the oxide"`
	GapMin      float64 `key:"gap_min" default:"0.2e-9" min:"0" max:"1e-6" unit:"m" help:"gap when on"`
	GapMax      float64 `key:"gap_max" default:"1.7e-9" above:"0" max:"1e-6" unit:"m" help:"gap when off"`
	Velocity    float64 `key:"velocity" default:"10" min:"0" max:"1e24" unit:"m/s" help:"speed of the gap's change, before its factors of activation and field"`
	Ea          float64 `key:"ea" default:"0.6" min:"0" unit:"eV" help:"activation energy"`
	Temperature float64 `key:"temperature" default:"298" min:"1" unit:"K" help:"temperature"`
	GammaSet    float64 `key:"gamma_set" default:"16" min:"0" help:"field enhancement in setting, at a gap of 0"`
	GammaReset  float64 `key:"gamma_reset" default:"16" min:"0" help:"field enhancement in resetting, at a gap of 0"`
	Beta        float64 `key:"beta" default:"0.8" min:"0" help:"fall of the enhancement with the cube of the gap in nm"`
	FMin        float64 `key:"f_min" default:"1.4e9" min:"0" unit:"V/m" help:"enhanced field below which the gap does not change"`
	Compact
}

var stanford = compact[Stanford]("stanford",
	"Jiang and others, IEEE Trans. Electron Devices 63, 1884 (2016), doi:10.1109/TED.2016.2545412",
	"i0*exp(gap*(-1/g0))*sinh(v/v0)",
	"if(gamma*abs(v) < f_min*thickness, 0, speed*sinh(gamma*v*(a0/(thickness*kT))))",
	map[string]string{
		"gap":   "gap_max - (gap_max - gap_min)*x",
		"gamma": "if(v >= 0, gamma_set, gamma_reset) - beta*(gap/1e-9)^3",
		"speed": "velocity*exp(-ea/kT)/(gap_max - gap_min)",
		"kT":    "8.617333262e-5*temperature", // in eV
	})

// Law implements [Model].
func (*Stanford) Law() Law { return stanford().law }

// Junction implements [Model].
func (m *Stanford) Junction() Junction { return stanford().junctionOf(m) }

// Consistent implements [Model].
func (m *Stanford) Consistent() error {
	return cmp.Or(m.Compact.Consistent(), needBelow("gap_min", m.GapMin, "gap_max", m.GapMax),
		needAtMost("gap_max", m.GapMax, "500·g0", 500*m.G0))
}

// VTEAM is the voltage threshold adaptive memristor model (Kvatinsky, Ramadan, Friedman and Kolodny, IEEE TCAS-II 62,
// 786, 2015) with the exponential resistance and no window. Unlike in the paper, a positive voltage sets.
type VTEAM struct {
	ROn        float64 `key:"r_on" default:"1e3" min:"1e-6" max:"1e18" unit:"Ω" help:"resistance when on"`
	ROff       float64 `key:"r_off" default:"1e5" min:"1e-6" max:"1e24" unit:"Ω" help:"resistance when off"`
	VSet       float64 `key:"v_set" default:"0.3" min:"1e-9" unit:"V" help:"threshold of setting"`
	VReset     float64 `key:"v_reset" default:"0.3" min:"1e-9" unit:"V" help:"magnitude of the threshold of resetting"`
	KSet       float64 `key:"k_set" default:"100" min:"0" max:"1e24" unit:"1/s" help:"rate of setting at twice the threshold"`
	KReset     float64 `key:"k_reset" default:"100" min:"0" max:"1e24" unit:"1/s" help:"rate of resetting at twice the threshold"`
	AlphaSet   float64 `key:"alpha_set" default:"3" above:"0" help:"exponent of the rate of setting"`
	AlphaReset float64 `key:"alpha_reset" default:"3" above:"0" help:"exponent of the rate of resetting"`
	Compact
}

var vteam = compact[VTEAM]("vteam", "Kvatinsky, Ramadan, Friedman and Kolodny, IEEE Trans. Circuits Syst. II 62, 786 "+
	"(2015), doi:10.1109/TCSII.2015.2433536",
	"v*(exp(x*log(r_off/r_on))/r_off)",
	"if(v > 0, k_set, -k_reset)*excess^if(v > 0, alpha_set, alpha_reset)",
	map[string]string{"excess": "max(v*if(v > 0, 1/v_set, -1/v_reset) - 1, 0)"})

// Law implements [Model].
func (*VTEAM) Law() Law { return vteam().law }

// Junction implements [Model].
func (m *VTEAM) Junction() Junction { return vteam().junctionOf(m) }

// Consistent implements [Model].
func (m *VTEAM) Consistent() error {
	return cmp.Or(m.Compact.Consistent(), needAtMost("r_on", m.ROn, "r_off", m.ROff))
}
