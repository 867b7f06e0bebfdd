package rig

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/material/circuit"
	"example.org/materio/random"
	"example.org/materio/reservoir"
)

// Meter reads an electrode's current or its voltage.
type Meter struct {
	Electrode int
	Voltage   bool
}

func (r *Rig) connectInstrument() (err error) {
	meters := slices.Clone(r.Wiring.Meters)
	for _, flawed := range r.Wiring.Flawed {
		meters = append(meters, flawed.Meter)
	}
	for _, m := range meters {
		if m.Electrode < 0 || m.Electrode >= len(r.design.Electrodes) {
			return fault.Inputf("a meter is on an electrode that the circuit lacks; it has %d",
				len(r.design.Electrodes))
		}
	}
	r.noise = random.Source(r.design.Seed, "meters")
	r.instrument, err = NewInstrument(r.Wiring.Flawed, r.design.Dt, rand.New(r.noise))
	return err
}

// reseedNoise gives the meters another stream, so that a copy or a later run does not repeat the noise.
func (r *Rig) reseedNoise(purpose string) {
	if len(r.Wiring.Flawed) > 0 {
		*r.noise = *random.Source(r.noise.Uint64(), purpose)
	}
}

// UsualMeters returns the meters that tell most about an electrode: for the current where its voltage is set, and
// otherwise for the voltage. A switched source or ground has both, since it may float.
func (r *Rig) UsualMeters(electrode int) []Meter {
	switch e := r.design.Electrodes[electrode]; {
	case e.Kind == circuit.Probe || e.Kind == circuit.Current:
		return []Meter{{electrode, true}}
	case e.Switched:
		return []Meter{{electrode, false}, {electrode, true}}
	}
	return []Meter{{electrode, false}}
}

func (r *Rig) meters() []Meter {
	if r.Wiring.Meters != nil {
		return r.Wiring.Meters
	}
	if r.usualMeters == nil {
		for i := range r.design.Electrodes {
			r.usualMeters = append(r.usualMeters, r.UsualMeters(i)...)
		}
	}
	return r.usualMeters
}

// AddMeter makes a meter one of the states, if it is not yet, and returns its place among them. From the first call on,
// the states are only the meters that were added.
func (r *Rig) AddMeter(meter Meter) (state int) {
	if r.Wiring.ReadElectrodes = true; !slices.Contains(r.Wiring.Meters, meter) {
		r.Wiring.Meters = append(slices.Clip(r.Wiring.Meters), meter)
	}
	return slices.Index(r.Wiring.Meters, meter)
}

// Label returns the meter's name, NAME_voltage or NAME_current, and its unit.
func (r *Rig) Label(meter Meter) reservoir.Label {
	if meter.Voltage {
		return reservoir.Label{Name: r.name(meter.Electrode) + "_voltage", Unit: "V"}
	}
	return reservoir.Label{Name: r.name(meter.Electrode) + "_current", Unit: "A"}
}

// Labels implements [reservoir.Labelled].
func (r *Rig) Labels() []reservoir.Label {
	labels := make([]reservoir.Label, r.States())
	for k := range labels {
		if r.Wiring.ReadElectrodes {
			labels[k] = r.Label(r.meters()[k])
		} else {
			labels[k] = reservoir.Label{Name: fmt.Sprintf("wire_%d_voltage", k), Unit: "V"}
		}
	}
	return labels
}

// readMeters fills rows of states from the same rows of the electrodes' voltages and currents.
func (r *Rig) readMeters(states, voltage, current []float64) {
	meters, width := r.meters(), len(r.design.Electrodes)
	for k, meter := range meters {
		table := current
		if meter.Voltage {
			table = voltage
		}
		for at, from := k, meter.Electrode; at < len(states); at, from = at+len(meters), from+width {
			states[at] = table[from]
		}
	}
}

// Junctions implements [reservoir.Inspectable]. The columns are the conductance, the voltage, whether the junction is
// on, and then each state of the model as state.NAME.
func (r *Rig) Junctions() []reservoir.Column {
	conductance, voltage, on := r.Circuit.Junctions()
	columns := []reservoir.Column{
		{Label: reservoir.Label{Name: "conductance", Unit: "S"}, Values: conductance},
		{Label: reservoir.Label{Name: "voltage", Unit: "V"}, Values: voltage},
		{Label: reservoir.Label{Name: "on"}, Values: on},
	}
	states, junctions := r.Circuit.States(nil), len(on)
	for k, name := range r.design.Model.Law().States {
		columns = append(columns, reservoir.Column{
			Label: reservoir.Label{Name: "state." + name}, Values: states[k*junctions : (k+1)*junctions],
		})
	}
	return columns
}
