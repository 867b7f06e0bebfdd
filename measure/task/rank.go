package task

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/param"
	"example.org/materio/measure/readout"
	"example.org/materio/measure/task/internal/gap"
)

// Rank is the kernel rank minus the generalisation rank (Legenstein and Maass, Neural Netw. 20, 323, 2007). Random
// input streams are fed one after another, and every second one ends in the same inputs. The kernel rank is the rank of
// the final states of the independent streams, and measures how many inputs the reservoir separates. The generalisation
// rank is that of the streams with a common ending, and measures its sensitivity to old inputs. Both count singular
// values of the standardised, centred states. The chance level mixes the two kinds of stream.
type Rank struct {
	Streams   int     `key:"streams" default:"200" min:"4" max:"16384" help:"streams of each kind; no rank can reach this number"`
	Length    int     `key:"length" default:"20" min:"2" max:"3000" unit:"rows" help:"the length of a stream"`
	Shared    int     `key:"shared" default:"10" min:"1" unit:"rows" help:"how many last inputs the streams of the generalisation rank have in common"`
	Threshold float64 `key:"threshold" default:"0.01" above:"0" below:"1" help:"a singular value counts if it exceeds this fraction of the largest one of the kernel states"`
	Levels
}

// DefaultRank has 200 streams of each kind.
func DefaultRank() Rank { return param.Defaults[Rank]() }

// Check returns an error if the streams would share all their inputs.
func (k Rank) Check() error {
	if k.Shared >= k.Length {
		return fault.Inputf("shared is %d and length is %d; the streams must be longer than what they share",
			k.Shared, k.Length)
	}
	return nil
}

// Stimulus implements [Task].
func (k Rank) Stimulus(seed uint64) (Recording, error) {
	k = param.Fill(k)
	if err := k.Check(); err != nil {
		return Recording{}, err
	}
	r, err := k.uniform(k, 2*k.Streams*k.Length, seed)
	if err != nil {
		return r, err
	}
	u, pair := r.Inputs.Values, 2*k.Length
	for end := pair; end <= len(u); end += pair {
		copy(u[end-k.Shared:end], u[pair-k.Shared:pair])
	}
	return r, nil
}

// Score implements [Task]. The recording must follow the pattern of the stimulus.
func (k Rank) Score(_ context.Context, r Recording, p Protocol) (*Result, error) {
	k, p = param.Fill(k), p.withDefaults()
	for _, err := range []error{p.check(k, r, true), k.Check()} {
		if err != nil {
			return nil, err
		}
	}
	ends, err := k.streamEnds(r, p)
	if err != nil {
		return nil, err
	}
	mixed := make([]int, len(ends))
	for i, other := range shuffled(0, len(ends), p.Seed) {
		mixed[i] = ends[other]
	}
	tables := []Rows{pick(r.States, ends), pick(r.Inputs, ends), pick(r.States, mixed)}
	if p.Omit < OmitDelayLine {
		line, err := r.delayLineRows(ends, len(ends))
		if err != nil {
			return nil, err
		}
		tables = append(tables, line)
	}
	var ranks [4][2]float64
	for i, states := range tables {
		if ranks[i], err = k.ranks(states, p.Threads); err != nil {
			return nil, err
		}
	}
	gap := func(i int) float64 { return ranks[i][0] - ranks[i][1] }
	result := &Result{ScoreSet: ScoreSet{gap(0), gap(1), gap(2)}, Measure: "kernel rank less generalisation rank"}
	if p.Omit < OmitDelayLine {
		result.DelayLine = new(gap(3))
	}
	result.detail("kernel_rank", ranks[0][0])
	result.detail("generalisation_rank", ranks[0][1])
	if streams := len(ends) / 2; ranks[0][0] > 0.9*float64(streams-1) {
		result.note("The kernel rank is near its ceiling for %d streams; use more.", streams)
	}
	return result, nil
}

// streamEnds lists the last row of each stream after the washout: first the independent streams, then those with a
// common ending. Each trial starts the pattern again, and a pair of streams that touches a gap is skipped.
func (k Rank) streamEnds(r Recording, p Protocol) ([]int, error) {
	const fewest = 3
	gaps, err := r.findGaps()
	if err != nil {
		return nil, err
	}
	u, pair := r.Inputs.Values, 2*k.Length
	var free, tied []int
	for first, last := range r.EachTrial() {
		for end := first + pair*(1+(p.WashoutOf(last-first)+pair-1)/pair); end <= last; end += pair {
			if !gaps.inputs.Within(end-k.Shared, end) && !gaps.inputs.At(end-k.Length-1) &&
				!gaps.states.At(end-k.Length-1) && !gaps.states.At(end-1) {
				free, tied = append(free, end-k.Length-1), append(tied, end-1)
			}
		}
	}
	if len(tied) < fewest {
		return nil, fault.Inputf("too few rows: %d hold %d pairs of streams after the washout, "+
			"and at least %d are needed", len(u), len(tied), fewest)
	}
	tail := func(last int) []float64 { return u[last+1-k.Shared : last+1] }
	low, high := gap.Extent(u)
	tolerance := 0.05 * (high - low) // a measured input is not exact
	for _, last := range tied {
		if !floats.EqualApprox(floats.SubTo(make([]float64, k.Shared), tail(last), tail(tied[0])),
			make([]float64, k.Shared), tolerance) {
			return nil, fault.Inputf("the %d inputs up to row %d differ from those up to row %d; "+
				"every second stream of %d rows must end alike, as in this task's own input",
				k.Shared, last, tied[0], k.Length)
		}
	}
	return append(free, tied...), nil
}

// ranks returns the numerical ranks of the first and second halves of the rows.
func (k Rank) ranks(states Rows, threads int) (ranks [2]float64, err error) {
	z, err := readout.Standardise(states)
	if err != nil || z.Width == 0 {
		return ranks, err
	}
	var least float64
	for h, half := range []Rows{z.Range(0, z.Len()/2), z.Range(z.Len()/2, z.Len())} {
		mean := half.Mean()
		for i := range half.Len() {
			floats.Sub(half.Row(i), mean)
		}
		values, err := readout.SingularValues(half, threads)
		if err != nil {
			return ranks, err
		}
		if h == 0 {
			least = k.Threshold * values[0]
		}
		ranks[h] = float64(floats.Count(func(value float64) bool { return value > least }, values))
	}
	return ranks, nil
}
