package readout

import (
	"context"
	"slices"

	"example.org/materio/internal/simd/dense"
)

// basis holds standardised states Z in at most as many columns as rows. Where Z is wider, it holds the dual form: with
// ZZᵀ = UᵀU, the rows of Uᵀ have the same inner products as those of Z. So weights v fitted to Uᵀ under a penalty on
// Σv² give the weights ZᵀU⁻¹v for Z, at a cost that depends on the number of rows.
type basis struct {
	scaling
	features dense.Matrix[float64] // Z or Uᵀ
	z, u     dense.Matrix[float64] // empty unless the form is dual
	threads  int
}

func newBasis(states Rows, threads int) (*basis, error) {
	rows := states.Len()
	if min(rows, states.Width) > MaxStates {
		return nil, checkWidths(states.Width, 0)
	}
	s, err := scalingOf(states)
	if err != nil {
		return nil, err
	}
	b := &basis{scaling: s, features: standardise(s, states), threads: threads}
	if states.Width <= rows {
		return b, nil
	}
	b.z, b.u, b.features = b.features, dense.New[float64](rows, rows), dense.New[float64](rows, rows)
	dense.AddGram(threads, b.features, 1, b.z.T(), nil)
	factorAtLeast(b.u, b.features, epsilon*float64(rows*(b.z.Columns+1)), threads)
	b.features.Copy(b.u.T())
	for i := range rows {
		clear(b.features.Row(i)[i+1:])
	}
	return b, nil
}

// project returns the features of one further row of states, in the dual form.
func (b *basis) project(states []float64) []float64 {
	features := make([]float64, b.z.Rows)
	dense.MulVec(features, b.z, standardise(b.scaling, Rows{len(states), states}).Data)
	dense.SolveLower(b.threads, b.u.T(), dense.Of(len(features), 1, features))
	return features
}

// linear turns weights on the features, which it overwrites, into a readout of the raw states.
func (b *basis) linear(weights dense.Matrix[float64], bias, strengths []float64) (*Linear, error) {
	if b.u.Rows > 0 {
		dual := weights
		dense.SolveUpper(b.threads, b.u, dual)
		weights = dense.New[float64](b.z.Columns, dual.Columns)
		dense.Mul(b.threads, weights, b.z.T(), dual)
	}
	l := b.readout(weights, bias)
	l.Strengths = strengths
	return l.finite()
}

// fitWide is ridge regression for more states than rows.
func fitWide(ctx context.Context, strength *float64, states, targets Rows, how choice, threads int) (*Linear, error) {
	b, err := newBasis(states, threads)
	if err != nil {
		return nil, err
	} else if !allFinite(targets.Values) {
		return nil, notFinite()
	}
	rows := states.Len()
	unscaled := scaling{mean: make([]float64, rows), deviation: slices.Repeat([]float64{1}, rows)}
	for i := range rows {
		unscaled.kept = append(unscaled.kept, i)
	}
	ridge, err := NewRidge(rows, targets.Width, rows, threads)
	if err != nil {
		return nil, err
	}
	if ridge.choice = how; how.laterMean != nil {
		ridge.laterMean = b.project(how.laterMean)
	}
	ridge.Add(b.features.Data, targets.Values)
	v, strengths, err := ridge.solveScaled(ctx, strength, unscaled)
	if err != nil {
		return nil, err
	}
	return b.linear(v, targets.Mean(), strengths)
}
