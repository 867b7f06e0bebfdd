package network

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"example.org/materio/experiment/internal/system"
	"example.org/materio/fault"
	"example.org/materio/internal/pattern"
	"example.org/materio/material/circuit"
	"example.org/materio/material/rig"
	"example.org/materio/reservoir"
)

// Meter gives the flaws of the meters on some signals.
type Meter struct {
	Name string `key:"name" required:"true" help:"what it reads: ELECTRODE_current or ELECTRODE_voltage, or a pattern such as pad_*_current"`
	rig.Flaws
	Correlation map[string]float64 `key:"correlation" help:"of its fresh noise with that of other meters, by name or pattern, as in { \"pad_*\" = 0.3 }"`
}

// flawedMeters expands the patterns of the tables.
func flawedMeters(tables []Meter, electrodes []circuit.Electrode) (meters []rig.FlawedMeter, err error) {
	var signals, names []string
	for i := 0; len(tables) > 0 && i < len(electrodes); i++ {
		signals = append(signals, electrodes[i].Name+"_current", electrodes[i].Name+"_voltage")
	}
	var from []*Meter
	for i, table := range tables {
		matched, err := pattern.Match([]string{table.Name}, signals)
		if err != nil {
			return nil, fmt.Errorf("meter.%d.name: %w", i, err)
		}
		for _, at := range matched {
			if slices.Contains(names, signals[at]) {
				return nil, fault.Inputf("two [[meter]] tables read %s; keep one", signals[at])
			}
			names, from = append(names, signals[at]), append(from, &tables[i])
			meters = append(meters, rig.FlawedMeter{Meter: rig.Meter{Electrode: at / 2, Voltage: at%2 == 1},
				Flaws: table.Flaws, Correlation: make([]float64, len(meters))})
		}
	}
	if len(meters) > maxMeters {
		return nil, fault.Inputf("the [[meter]] tables name %d signals; name at most %d, or use readout.noise",
			len(meters), maxMeters)
	}
	for i, table := range from {
		for _, key := range slices.Sorted(maps.Keys(table.Correlation)) {
			others, err := pattern.Match([]string{key}, names)
			if err != nil {
				return nil, fmt.Errorf("meter.%s.correlation: among the meters, %w", table.Name, err)
			}
			c := table.Correlation[key]
			if !(math.Abs(c) <= 1) {
				return nil, fault.Inputf("meter.%s.correlation.%s is %g; give from -1 to 1", table.Name, key, c)
			}
			for _, j := range slices.DeleteFunc(others, func(j int) bool { return j == i }) {
				pair := &meters[max(i, j)].Correlation[min(i, j)]
				if *pair != 0 && *pair != c {
					return nil, fault.Inputf("the correlation of the meters %s and %s is given as both %g and %g; "+
						"keep one", names[i], names[j], *pair, c)
				}
				*pair = c
			}
		}
	}
	return meters, nil
}

// maxMeters bounds the work of mixing their noise, which grows as its square.
const maxMeters = 2048

// FoldMeters replaces the meters by readout noise, which is the only kind that training knows. It adds the mean
// variance of the meters that the phases read, and reports whether there were any.
func (n *System) FoldMeters(env system.Env) (folded bool, err error) {
	if len(n.Meters) == 0 || n.checkTrainable() != nil {
		return false, nil
	}
	s, err := n.setUp(env, true)
	if err != nil {
		return false, err
	}
	var names, patterns []string
	for _, e := range s.design.Electrodes {
		names = append(names, e.Name)
	}
	for _, phase := range n.Phases {
		patterns = append(patterns, phase.Read...)
	}
	read, _ := pattern.Match(patterns, names) // Problem reports a wrong name
	var added reservoir.Noise
	for _, voltage := range []bool{false, true} { // one level serves both units, so it is the larger
		var absolute, relative, count float64
		for _, m := range s.wiring.Flawed {
			floats := s.design.Electrodes[m.Electrode].Kind == circuit.Probe
			if m.Voltage == voltage && floats == voltage && slices.Contains(read, m.Electrode) {
				absolute, relative, count = absolute+m.Noise*m.Noise, relative+m.Relative*m.Relative, count+1
			}
		}
		added.Absolute = max(added.Absolute, math.Sqrt(absolute/max(count, 1)))
		added.Relative = max(added.Relative, math.Sqrt(relative/max(count, 1)))
	}
	n.Meters, n.Readout.Absolute = nil, math.Hypot(n.Readout.Absolute, added.Absolute)
	n.Readout.Relative = math.Hypot(n.Readout.Relative, added.Relative)
	return true, nil
}
