package fit

import "slices"

// scale is the way in which a parameter is searched between the ends of its range.
type scale int

const (
	logarithmic scale = iota // a search may go some way past either end
	capped                   // logarithmic, and never above the high end
	linear                   // between the two ends
	fromZero                 // linear from 0 to about the low end, and logarithmic above it
)

// dataRange is the range from which a parameter's starts are drawn. Its ends are expressions of the parameters before
// it, of those that are fixed, and of the data:
//
//	V, I        the peak voltage and current
//	Ip, In      the peak currents on the side that sets and on the other
//	slow, fast  rates that leave almost no trace in a recording, and that are over within a row
//
// A range that follows other parameters, as a current's scale follows its steepness, straightens the valleys of the
// cost, along which a search is slow.
type dataRange struct {
	key, low, high string
	scale          scale
}

// tried lists the models that are tried when none is named. Of two exact fits the earlier wins. The models whose
// current jumps are left out, since they have no slopes to follow.
func tried() []string {
	return []string{"rate-balance", "drift", "tunnelling", "memdiode", "vteam", "stanford", "dynamic-memdiode",
		"yakopcic"}
}

// dataRanges returns the parameters of a built-in model that data can determine, or nil for another model.
func dataRanges(model string) []dataRange {
	start := dataRange{"x0", "0.05", "1", fromZero}
	compact := []dataRange{start, {"leak", "0.003*I/V", "0.3*I/V", fromZero},
		{"relaxation", "slow", "0.02*fast", fromZero}, {"x_rest", "0", "1", linear}}
	steepness := func(key string) dataRange { return dataRange{key, "0.3/V", "150/V", logarithmic} }
	resistances := []dataRange{
		{"r_on", "0.02*V/I", "3*V/I", logarithmic}, {"r_off", "1e5*r_on", "1.001*r_on", capped},
	}
	conductances := func(ofCurrent string) []dataRange {
		return []dataRange{
			{"g_max", "0.2*" + ofCurrent, "100*" + ofCurrent, logarithmic},
			{"g_min", "1e-5*g_max", "0.999*g_max", capped},
		}
	}
	switch model {
	case "rate-balance":
		return append(conductances("I/V"), steepness("eta_p"), dataRange{"eta_d", "0.3/V", "50/V", fromZero},
			dataRange{"kp0", "slow*exp(-eta_p*V)", "fast", logarithmic}, dataRange{"kd0", "slow", "fast", logarithmic},
			dataRange{"g0", "0.05", "1", fromZero})
	case "drift":
		return append(resistances, dataRange{"k", "slow/I", "fast/I", logarithmic},
			dataRange{"tau", "1/fast", "10/slow", logarithmic}, start)
	case "tunnelling", "binary", "quantised":
		return append(resistances, dataRange{"v_set", "0.02*V", "V", fromZero},
			dataRange{"v_reset", "0", "v_set", linear},
			dataRange{"decay", "0.03", "100", logarithmic}, dataRange{"critical", "V/fast", "0.1*V/slow", logarithmic},
			dataRange{"maximum", "10*critical", "1.001*critical", capped})
	case "memdiode":
		const shape = "(expm1(v_read/v_forward) - expm1(-v_read/v_reverse))/v_read"
		return append(append([]dataRange{
			{"v_forward", "V/25", "30*V", logarithmic}, {"v_reverse", "V/25", "30*V", logarithmic}},
			conductances(shape+"*Ip/(expm1(0.8*V/v_forward) - expm1(-V/v_reverse))")...), []dataRange{
			{"b", "0.1", "10", fromZero}, {"c", "1", "100", fromZero},
			{"r0", "slow/V", "0.3*fast/V", logarithmic}, {"ru", "slow/V", "0.3*fast/V", logarithmic},
			{"tau_p", "1/fast", "0.1/slow", logarithmic}, {"tau_m", "1/fast", "0.1/slow", logarithmic},
			{"tau_u", "1/fast", "0.1/slow", logarithmic}, {"theta_p", "0", "1", linear}, {"theta_m", "0", "1", linear},
			{"kp", "10*slow", "100*fast", fromZero}, {"km", "10*slow", "100*fast", fromZero}, {"w0", "0", "1", linear},
		}...)
	case "vteam":
		return slices.Concat(resistances, []dataRange{
			{"v_set", "0.005*V", "V", linear}, {"v_reset", "0.005*V", "V", linear},
			{"alpha_set", "0.2", "8", logarithmic}, {"alpha_reset", "0.2", "8", logarithmic},
			{"k_set", "slow*(v_set/V)^alpha_set", "10*fast", logarithmic},
			{"k_reset", "slow*(v_reset/V)^alpha_reset", "10*fast", logarithmic},
		}, compact)
	case "stanford":
		const (
			kT       = "(8.617333262e-5*temperature)"
			field    = "(V*a0/(thickness*" + kT + "))"
			velocity = "(gap_max - gap_min)*exp(ea/" + kT + ")"
		)
		const fall = "beta*(gap_max/1e-9)^3" // of the enhancement, from on to off
		reaching := func(rate string) string { return "log(1.1 + 2*" + rate + "*" + velocity + "/velocity)/" + field }
		return append([]dataRange{
			{"v0", "V/15", "5*V", logarithmic}, {"g0", "(gap_max - gap_min)/10", "5*(gap_max - gap_min)", logarithmic},
			{"i0", "0.5*I*exp(gap_min/g0)/sinh(V/v0)", "20*I*exp(gap_min/g0)/sinh(0.7*V/v0)", logarithmic},
			{"velocity", "1e-5*slow*" + velocity, "0.03*fast*" + velocity, logarithmic},
			{"beta", "1/((gap_max/1e-9)^3*" + field + ")", "20/((gap_max/1e-9)^3*" + field + ")", fromZero},
			{"gamma_set", fall + " + " + reaching("3*slow"), fall + " + 3*" + reaching("fast"), logarithmic},
			{"gamma_reset", reaching("3*slow"), fall + " + 5*" + reaching("fast"), logarithmic},
		}, compact...)
	case "dynamic-memdiode":
		diode := func(steepness string) string {
			return "(expm1(beta*" + steepness + "*V) - expm1((beta - 1)*" + steepness + "*V))"
		}
		threshold := func(key, eta string) dataRange { // from fast at 0 V to slow at the peak
			return dataRange{key, "-log(3*fast*tau0)/" + eta, "V - log(0.1*slow*tau0)/" + eta, linear}
		}
		return append([]dataRange{
			{"beta", "0", "1", linear}, {"a_on", "0.1/V", "40/V", logarithmic}, {"a_off", "0.1/V", "40/V", logarithmic},
			{"i_on", "0.2*Ip/" + diode("a_on"), "100*Ip/" + diode("0.5*a_on"), logarithmic},
			{"i_off", "1e-4*Ip/" + diode("a_off"), "3*Ip/" + diode("0.7*a_off"), logarithmic},
			steepness("eta_set"), steepness("eta_reset"), {"tau0", "1/fast", "1/slow", logarithmic},
			threshold("v_set", "eta_set"), threshold("v_reset", "eta_reset"), {"gamma", "0.3", "2", fromZero},
		}, compact...)
	case "yakopcic":
		var ranges []dataRange
		for _, s := range []string{"p", "n"} {
			on, off, vt, rise := "b_on_"+s, "b_off_"+s, "vt_"+s, "steepness_"+s
			ranges = append(ranges, []dataRange{
				{on, "0.2/V", "20/V", logarithmic}, {off, "0.2/V", "20/V", logarithmic},
				{"g_on_" + s, "0.2*I" + s + "/sinh(" + on + "*V)", "100*I" + s + "/sinh(0.5*" + on + "*V)",
					logarithmic},
				{"g_off_" + s, "1e-3*I" + s + "/sinh(" + off + "*V)", "3*I" + s + "/sinh(0.7*" + off + "*V)",
					logarithmic},
				{vt, "0", "V", linear}, {rise, "min(0.5/V, 1)", "max(40/V, 1)", logarithmic},
				{"a_" + s, "slow/expm1(" + rise + "*V)", "10*fast/(" + rise + "*V*exp(" + rise + "*" + vt + "))",
					logarithmic},
				{"knee_" + s, "0", "0.995", linear}, {"alpha_" + s, "2", "15", fromZero},
			}...)
		}
		return append(ranges, compact...)
	}
	return nil
}
