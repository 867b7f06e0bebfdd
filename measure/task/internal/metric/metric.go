// Package metric scores predictions against their targets.
package metric

import (
	"math"

	"example.org/materio/internal/simd/column"
	"example.org/materio/measure/readout"
)

// The names of the metrics.
const (
	R2          = "r2"          // 1 − Σ(prediction − target)²/Σ(target − its mean)²
	Correlation = "correlation" // the squared correlation, which ignores a wrong gain, offset or sign
	Accuracy    = "accuracy"    // 1 − √(Σ(prediction − target)²/Σtarget²), in which a constant can do well
)

// Words describes each metric.
var Words = map[string]string{R2: "R²", Correlation: "squared correlation", Accuracy: "accuracy, 1 − RNMSE"}

// Sums holds the sums of squares and products from which every metric of one target is computed. All but Errors
// and Power are taken about the means.
type Sums struct{ Errors, Power, Target, Prediction, Both, MeanPrediction float64 }

// Comparison accumulates sums over rows of predictions and targets. Both are measured from their first row, so that a
// constant has exactly zero variance.
type Comparison struct {
	rows float64
	sums column.Pairs
}

// NewComparison returns an empty comparison of width targets.
func NewComparison(width int) *Comparison { return &Comparison{sums: column.NewPairs(width)} }

// Add takes further rows.
func (c *Comparison) Add(predictions, targets readout.Rows) {
	if c.rows == 0 {
		copy(c.sums.XOrigin, predictions.Row(0))
		copy(c.sums.YOrigin, targets.Row(0))
	}
	c.rows += float64(targets.Len())
	c.sums.Add(predictions.Values, targets.Values)
}

// Totals returns the sums of each target.
func (c *Comparison) Totals() []Sums {
	s, all := &c.sums, make([]Sums, len(c.sums.X))
	for j := range all {
		p, y := s.X[j]/c.rows, s.Y[j]/c.rows
		target, mean := s.YY[j]-y*s.Y[j], s.YOrigin[j]+y
		all[j] = Sums{
			s.Apart[j], target + c.rows*mean*mean, target, s.XX[j] - p*s.X[j], s.XY[j] - p*s.Y[j], s.XOrigin[j] + p,
		}
	}
	return all
}

// Compare returns the sums for each column of targets and its predictions.
func Compare(predictions, targets readout.Rows) []Sums {
	c := NewComparison(targets.Width)
	c.Add(predictions, targets)
	return c.Totals()
}

// NMSE returns the mean squared error over the variance of the target.
func (a Sums) NMSE() float64 { return a.Errors / a.Target }

// Score returns the metric of that name.
func (a Sums) Score(metric string) float64 {
	switch {
	case metric == R2:
		return 1 - a.NMSE()
	case metric == Accuracy:
		return 1 - math.Sqrt(a.Errors/a.Power)
	case a.Prediction == 0:
		return 0
	}
	return a.Both / a.Prediction * (a.Both / a.Target)
}

// Mean averages over targets.
func Mean(sums []Sums, metric string) float64 {
	total := 0.0
	for _, a := range sums {
		total += a.Score(metric)
	}
	return total / float64(len(sums))
}
