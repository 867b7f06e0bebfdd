package rig

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.org/materio/fault"
	"example.org/materio/internal/param"
	"example.org/materio/material/circuit"
)

// Flaws are what a meter adds to a true value x: Offset, and Gaussian noise with the standard deviation
// √(Noise² + (Relative·x)²).
type Flaws struct {
	Offset    float64 `key:"offset" default:"0" min:"-1e12" max:"1e12" help:"added to every reading, in V or A"`
	Noise     float64 `key:"noise" default:"0" min:"0" max:"1e12" help:"standard deviation of the noise, in V or A"`
	Relative  float64 `key:"relative_noise" default:"0" min:"0" max:"1e6" help:"and of further noise, as a share of the true value"`
	NoiseTime float64 `key:"noise_time" default:"0" min:"0" max:"1e15" unit:"s" help:"in which the noise's correlation with its own past falls to 1/e; 0 for fresh noise in every row"`
}

// FlawedMeter is a meter that does not read exactly.
type FlawedMeter struct {
	Meter
	Flaws
	// Correlation is that of its fresh noise with the fresh noise of each meter before it in a list. It may stop short.
	Correlation []float64
}

// Instrument puts the flaws of some meters on rows of signals. Each meter's noise is a first-order autoregression.
type Instrument struct {
	meters       []FlawedMeter
	factor       mat.TriDense // Cholesky's, of the correlations
	memory       []float64    // the correlation between one row and the next
	fresh, noise []float64    // of unit variance; noise is nil before the first row
	rng          *rand.Rand
}

// NewInstrument returns an instrument whose rows are dt apart.
func NewInstrument(meters []FlawedMeter, dt float64, rng *rand.Rand) (*Instrument, error) {
	const slack = 1e-4 // lets meters share all their noise, and allows for rounded correlations
	in := &Instrument{meters: meters, fresh: make([]float64, len(meters)), rng: rng}
	if len(meters) == 0 {
		return in, nil
	}
	correlation := mat.NewSymDense(len(meters), nil)
	for i, meter := range meters {
		if err := param.Check(meter.Flaws); err != nil {
			return nil, err
		}
		for j, c := range meter.Correlation[:min(i, len(meter.Correlation))] {
			correlation.SetSym(i, j, (1-slack)*c)
		}
		correlation.SetSym(i, i, 1)
		in.memory = append(in.memory, math.Exp(-dt/meter.NoiseTime))
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(correlation) {
		return nil, fault.Inputf("no noise can have all the meters' correlations at once; bring them nearer to 0")
	}
	cholesky.LTo(&in.factor)
	return in, nil
}

// Read puts the flaws on the next rows of a block's voltages and currents, which have a column for each of so many
// electrodes. The start and the end of a row share their noise.
func (in *Instrument) Read(rows, electrodes int, block circuit.Block) {
	for row := 0; row < rows && len(in.meters) > 0; row++ {
		in.advance()
		for i := range in.meters {
			m, tables := &in.meters[i], [2][]float64{block.Current, block.AtEnd.Current}
			if m.Voltage {
				tables = [2][]float64{block.Voltage, block.AtEnd.Voltage}
			}
			for _, table := range tables {
				if len(table) > 0 {
					x := &table[row*electrodes+m.Electrode]
					*x += m.Offset + math.Hypot(m.Noise, m.Relative**x)*in.noise[i]
				}
			}
		}
	}
}

func (in *Instrument) advance() {
	first, factor := in.noise == nil, in.factor.RawTriangular()
	if first {
		in.noise = make([]float64, len(in.meters))
	}
	for i, memory := range in.memory {
		if in.fresh[i] = in.rng.NormFloat64(); first {
			memory = 0
		}
		fresh := floats.Dot(factor.Data[i*factor.Stride:][:i+1], in.fresh[:i+1])
		in.noise[i] = memory*in.noise[i] + math.Sqrt(1-memory*memory)*fresh
	}
}
