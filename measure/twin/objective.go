package twin

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/material/adjoint"
	"example.org/materio/material/device"
)

// objective gives a model's loss and its gradient, from a few steps for each reading.
type objective struct {
	*data
	*model
	circuit *adjoint.Circuit
	// stepError is what adaptive steps give beyond these steps, for the training rows. It is added to every
	// prediction, so that the fit does not absorb the error of its own steps.
	stepError []float64
	drives    [][]float64 // room
}

func newObjective(d *data, m *model) (*objective, error) {
	design := m.network().design(&d.Setup)
	design.Own, design.Model = nil, &device.RateBalance{GMin: 1, GMax: 1e6, Kd0: 1} // each run brings its own values
	c, err := adjoint.New(design, adjoint.Options{Parameters: m.keys(), Grounded: m.charged})
	return &objective{data: d, model: m, circuit: c, stepError: make([]float64, d.train*d.width)}, err
}

// state is that of the junctions and the capacitors. Its zero value is rest.
type state struct{ junctions, potentials []float64 }

// window is a stretch of readings that is simulated from a state.
type window struct {
	first int
	from  state
}

// pass is a simulation of some windows of one length.
type pass struct {
	*adjoint.Run
	network  *Network
	channels [][]float64 // of each window
	byDelay  []float64   // the derivative of each step's duration
}

func (p *pass) end(window int) state { return state{p.End[window], p.EndPotential[window]} }

// forward simulates windows side by side. They share the times of the first, so an uneven recording takes only one.
func (o *objective) forward(ctx context.Context, length int, windows ...window) (*pass, error) {
	p, in := &pass{network: o.network()}, o.circuit.Inputs()
	in.Frozen, in.Resistance = !o.switches, make([]float64, o.width)
	for _, i := range o.withRole(Driven, Grounded) {
		in.Resistance[i] = p.network.Resistance
	}
	for k, key := range o.keys() {
		in.Parameters[k] = p.network.Junctions[key]
	}
	for i, node := range o.charged {
		in.GroundCapacitance[i] = p.network.Capacitance[node]
	}
	before, after := o.steps()
	delay := p.network.Delay
	add := func(shares []float64, span, slope float64) {
		for _, share := range shares {
			in.Durations, p.byDelay = append(in.Durations, share*span), append(p.byDelay, share*slope)
		}
	}
	lead := func(k int) (time, slope float64) {
		if time = o.lead(k, delay); time == delay {
			slope = 1
		}
		return time, slope
	}
	for k := windows[0].first; k < windows[0].first+length; k++ {
		time, slope := lead(k)
		add(before, time, slope)
		in.Read = append(in.Read, len(in.Durations)-1)
		time, slope = lead(k + 1)
		add(after, o.gap(k+1)-time, -slope)
	}
	for i, w := range windows {
		if i == len(o.drives) {
			o.drives = append(o.drives, nil)
		}
		o.drives[i] = o.drives[i][:0]
		for row := range slices.Chunk(o.Drive[w.first*o.width:][:length*o.width], o.width) {
			for range len(before) + len(after) {
				o.drives[i] = append(o.drives[i], row...)
			}
		}
		if w.from.junctions == nil {
			w.from = state{make([]float64, o.graph.Edges()), make([]float64, o.graph.Nodes)}
		}
		in.Start, in.StartPotential = append(in.Start, w.from.junctions), append(in.StartPotential, w.from.potentials)
	}
	in.Drive = o.drives[:len(windows)]
	var err error
	if p.Run, err = o.circuit.Forward(ctx, in); err != nil {
		return nil, err
	}
	for i := range windows {
		channels := make([]float64, 0, length*o.width)
		for k := range length {
			channels = o.appendChannels(channels, p.Voltage[i][k*o.width:], p.Current[i][k*o.width:])
		}
		p.channels = append(p.channels, channels)
	}
	return p, nil
}

// evaluate returns the loss over some windows, and writes its gradient. blocks cuts a window's residuals, which it is
// given, into those that count.
func (o *objective) evaluate(ctx context.Context, gradient []float64, length int, windows []window,
	blocks func(first int, residuals []float64) []block,
) (float64, *pass, error) {
	p, err := o.forward(ctx, length, windows...)
	if err != nil {
		return 0, nil, err
	}
	var all []block
	for i, w := range windows {
		first, end := w.first*o.width, (w.first+length)*o.width
		floats.Add(p.channels[i], o.stepError[first:end])
		floats.Sub(p.channels[i], o.measured[first:end])
		all = append(all, blocks(w.first, p.channels[i])...)
	}
	loss, by := o.loss(all), adjoint.Signals{Current: p.channels}
	for _, derivatives := range p.channels {
		byVoltage := make([]float64, len(derivatives))
		for _, i := range o.withRole(Floating) {
			for at := i; at < len(derivatives); at += o.width {
				byVoltage[at], derivatives[at] = derivatives[at], 0
			}
		}
		by.Voltage = append(by.Voltage, byVoltage)
	}
	inputs, err := p.Backward(ctx, by)
	if err != nil {
		return 0, nil, err
	}
	o.pullBack(gradient, p.network, inputs, floats.Dot(inputs.Durations, p.byDelay))
	return loss, p, nil
}

// walk simulates the first rows from rest, a window at a time. It returns those windows and their channels.
func (o *objective) walk(ctx context.Context, length, rows int) (windows []window, channels []float64, err error) {
	for w := (window{}); w.first < rows; {
		p, err := o.forward(ctx, min(length, rows-w.first), w)
		if err != nil {
			return nil, nil, err
		}
		windows, channels = append(windows, w), append(channels, p.channels[0]...)
		w = window{w.first + length, p.end(0)}
	}
	return windows, channels, nil
}

// correct measures the error of the steps at the present parameters: a defect correction.
func (o *objective) correct(ctx context.Context, rows int) error {
	_, coarse, err := o.walk(ctx, walkRows, rows)
	if err != nil {
		return err
	}
	exact, err := o.network().Run(ctx, &o.Setup, rows)
	if err == nil {
		floats.SubTo(o.stepError[:len(exact)], exact, coarse)
	}
	return err
}

// block is some consecutive rows of residuals, within which a meter's drift counts as constant.
type block struct {
	residuals []float64
	weights   []float64 // of each row
}

// loss returns the mean over channels of the logarithm of the squared error, and replaces each residual by the loss's
// derivative. That is the likelihood if each meter has a noise level and an offset of its own. Differences between
// the blocks' means are mostly drift, and count little.
func (d *data) loss(blocks []block) (loss float64) {
	const (
		driftWeight  = 0.05
		offsetWeight = 0.02 // prefers a network that explains a channel's level to an offset that does
		errorFloor   = 1e-4 // of a channel's deviation
	)
	channels := float64(len(slices.DeleteFunc(slices.Clone(d.scale), func(s float64) bool { return s == 0 })))
	counts, means := make([]float64, len(blocks)), make([]float64, len(blocks))
	for i, scale := range d.scale {
		var total, offset, squares float64
		for b, block := range blocks {
			var count, sum float64
			for k, weight := range block.weights {
				if r := block.residuals[k*d.width+i]; r == r {
					count, sum = count+weight, sum+weight*r
				}
			}
			counts[b], means[b] = count, sum/max(count, math.SmallestNonzeroFloat64)
			total, offset = total+counts[b], offset+counts[b]*means[b]
		}
		offset /= total
		for b, block := range blocks {
			for k, weight := range block.weights {
				if r := block.residuals[k*d.width+i] - means[b]; r == r {
					squares += weight * r * r
				}
			}
			squares += driftWeight * counts[b] * (means[b] - offset) * (means[b] - offset)
		}
		variance, used := squares/total+errorFloor*errorFloor*scale*scale, scale > 0 && total > 0
		if used {
			loss += (math.Log(variance/(scale*scale)) + offsetWeight*math.Log1p(offset*offset/(scale*scale))) / channels
		}
		byOffset := offsetWeight * offset / (scale*scale + offset*offset)
		for b, block := range blocks {
			level := driftWeight*(means[b]-offset) - means[b] + byOffset*variance
			for k, weight := range block.weights {
				if r := &block.residuals[k*d.width+i]; used && !math.IsNaN(*r) {
					*r = 2 * weight / (total * channels * variance) * (*r + level)
				} else {
					*r = 0
				}
			}
		}
	}
	return loss
}
