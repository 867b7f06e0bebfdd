package readout

import (
	"encoding/json"

	"example.org/materio/fault"
	"example.org/materio/internal/alloc"
	"example.org/materio/internal/simd/column"
	"example.org/materio/internal/simd/dense"
)

// Linear is a trained readout: outputs = (states − Origin)·Weights + Bias. It is saved and loaded as JSON.
type Linear struct {
	Origin    []float64 `json:"origin"`              // of each state; avoids losing precision to a large offset
	Weights   []float64 `json:"weights"`             // of state i in output j at i*Outputs()+j
	Bias      []float64 `json:"bias"`                // of each output
	Strengths []float64 `json:"strengths,omitempty"` // the ridge strength of each output
	Rank      int       `json:"rank,omitempty"`      // singular values that least squares kept, the constant's included
}

func newLinear(states, outputs int) *Linear {
	return &Linear{
		Origin: make([]float64, states), Weights: make([]float64, states*outputs), Bias: make([]float64, outputs),
	}
}

// States is the width of a row of states.
func (l *Linear) States() int { return len(l.Origin) }

// Outputs is the width of a row of outputs.
func (l *Linear) Outputs() int { return len(l.Bias) }

func (l *Linear) weights() dense.Matrix[float64] { return dense.Of(l.States(), l.Outputs(), l.Weights) }

// finite returns l, or an error if any of its values is not finite.
func (l *Linear) finite() (*Linear, error) {
	if !allFinite(l.Origin, l.Weights, l.Bias) {
		return nil, notFinite()
	}
	return l, nil
}

// Select returns a readout of only the outputs from first up to, but excluding, end.
func (l *Linear) Select(first, end int) *Linear {
	part := &Linear{
		Origin: l.Origin, Weights: l.weights().ColumnRange(first, end).Clone().Data, Bias: l.Bias[first:end],
		Rank: l.Rank,
	}
	if l.Strengths != nil {
		part.Strengths = l.Strengths[first:end]
	}
	return part
}

// Predict returns a row of outputs for each row of l.States() values in states.
func Predict[T Float](l *Linear, states []T, threads int) Rows {
	const block = 384 // rows
	rows, predictor := RowsOf[T]{l.States(), states}, NewPredictor(l, threads)
	outputs, wide := NewRows(rows.Len(), l.Outputs()), make([]float64, min(block, rows.Len())*rows.Width)
	for top, bottom := range blocks(rows.Len(), block) {
		part := rows.Range(top, bottom).Values
		convert(wide, part)
		copy(outputs.Range(top, bottom).Values, predictor.Predict(wide[:len(part)]).Values)
	}
	return outputs
}

// Predictor applies a readout to successive chunks of rows, reusing its memory.
type Predictor struct {
	readout                   *Linear
	threads                   int
	weighted                  []int // the outputs that have any weight, or nil to compute the constant ones too
	weights                   dense.Matrix[float64]
	centred, partial, outputs []float64
	unused                    []float64 // takes the sums that centring gives
}

// NewPredictor returns a predictor for one goroutine.
func NewPredictor(l *Linear, threads int) *Predictor {
	p := &Predictor{readout: l, threads: threads, weights: l.weights(), unused: make([]float64, l.States())}
	for j := range l.Outputs() {
		for i := j; i < len(l.Weights); i += l.Outputs() {
			if l.Weights[i] != 0 {
				p.weighted = append(p.weighted, j)
				break
			}
		}
	}
	if len(p.weighted) == 0 {
		p.weighted = []int{0} // so that a gap in the states still shows
	}
	const placing = 32 // products that take as long as putting one output in its place
	if (l.Outputs()-len(p.weighted))*l.States() > placing*len(p.weighted) {
		p.weights = gather(new([]float64), p.weights, p.weighted)
	} else {
		p.weighted = nil
	}
	return p
}

// Predict is like the function [Predict], but its result is valid only until the next call.
func (p *Predictor) Predict(states []float64) Rows {
	l, rows := p.readout, len(states)/p.readout.States()
	p.centred, p.outputs = alloc.Resize(p.centred, len(states)), alloc.Resize(p.outputs, rows*l.Outputs())
	centred := Rows{l.States(), p.centred}
	column.Tally(p.centred, l.States(), states, l.Origin, p.unused, p.unused)
	for filled := copy(p.outputs, l.Bias); filled < len(p.outputs); filled *= 2 {
		copy(p.outputs[filled:], p.outputs[:filled])
	}
	outputs := Rows{l.Outputs(), p.outputs}
	if p.weighted == nil {
		dense.AddMul(p.threads, outputs.matrix(), 1, centred.matrix(), p.weights)
		return outputs
	}
	p.partial = alloc.Resize(p.partial, rows*p.weights.Columns)
	partial := Rows{p.weights.Columns, p.partial}
	dense.Mul(p.threads, partial.matrix(), centred.matrix(), p.weights)
	for i := range rows {
		row := outputs.Row(i)
		for k, x := range partial.Row(i)[:len(p.weighted)] {
			row[p.weighted[k]] += x
		}
	}
	return outputs
}

// Format is the version number of the saved JSON layout.
const Format = 1

type linearFields Linear

type savedLinear struct {
	Format int `json:"format"`
	linearFields
}

// MarshalJSON writes the readout with its [Format].
func (l *Linear) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedLinear{Format, linearFields(*l)})
}

// UnmarshalJSON reads what [Linear.MarshalJSON] wrote.
func (l *Linear) UnmarshalJSON(text []byte) error {
	var saved savedLinear
	if err := json.Unmarshal(text, &saved); err != nil {
		return fault.Inputf("not a saved readout: %w", err)
	}
	read := Linear(saved.linearFields)
	switch {
	case saved.Format != Format:
		return fault.Inputf("the readout has format %d and this version reads format %d; train it again",
			saved.Format, Format)
	case len(read.Weights) == 0 || len(read.Weights) != read.States()*read.Outputs() ||
		read.Strengths != nil && len(read.Strengths) != read.Outputs():
		return fault.Inputf("the readout is damaged: %d weights for %d states and %d outputs; train it again",
			len(read.Weights), read.States(), read.Outputs())
	}
	*l = read
	return nil
}
