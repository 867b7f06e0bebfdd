package task

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/measure/readout"
	"example.org/materio/measure/task/internal/gap"
)

// The fewest training and held-out rows for a meaningful score.
const minTraining, minTest = 20, 10

// split lists the rows of a recording whose targets are used, in order. The first are for training, and the rest are
// held out.
type split struct {
	rows     []int
	training int
	skipped  int // rows that touch a gap
}

func (s split) heldOut() int      { return len(s.rows) - s.training }
func (s split) firstHeldOut() int { return s.rows[s.training] }

// of returns the rows of a table that lie lead rows before those of the split. It copies them only if they have breaks.
func (s split) of(table Rows, lead int) Rows {
	first, last := s.rows[0], s.rows[len(s.rows)-1]
	if last-first+1 == len(s.rows) {
		return table.Range(first-lead, last+1-lead)
	}
	picked := readout.NewRows(len(s.rows), table.Width)
	for i, row := range s.rows {
		copy(picked.Row(i), table.Row(row-lead))
	}
	return picked
}

// trainingRange returns the extent of a series before the held-out rows.
func (s split) trainingRange(u []float64) (low, high float64) {
	return gap.Extent(u[:s.firstHeldOut()])
}

func pick(table Rows, rows []int) Rows {
	picked := readout.NewRows(len(rows), table.Width)
	for i, row := range rows {
		copy(picked.Row(i), table.Row(row))
	}
	return picked
}

// WashoutOf returns how many first rows a score leaves out of a trial of so many rows.
func (s Scoring) WashoutOf(rows int) int {
	if s.Washout == nil {
		return min(100, rows/10)
	}
	return *s.Washout
}

// split divides the rows into training and held-out rows. Each target lies lead rows after its states, and depends on
// the input of its own row and of the history rows before those states. All of these must lie in one trial, and none
// may be a gap.
func (p Protocol) split(r Recording, history, lead int) (s split, err error) {
	gaps, err := r.findGaps()
	if err != nil {
		return s, err
	}
	total := r.Inputs.Len()
	s.rows = make([]int, 0, total)
	for first, end := range r.EachTrial() {
		for row := first + max(p.WashoutOf(end-first), history) + lead; row < end; row++ {
			if gaps.inputs.Within(row-lead-history, row-lead+1) || gaps.inputs.At(row) || gaps.states.At(row-lead) ||
				gaps.targets.At(row) {
				s.skipped++
			} else {
				s.rows = append(s.rows, row)
			}
		}
	}
	usable := len(s.rows)
	s.training = usable - min(usable, cmp.Or(p.TestRows, int(math.Round(p.TestShare*float64(usable)))))
	if s.heldOut() >= minTest && s.training >= minTraining {
		return s, nil
	}
	taken, cure := fmt.Sprint(total-usable-s.skipped), "use more rows, or a shorter washout or delay"
	if len(r.Trials) > 1 {
		taken += fmt.Sprintf(" at the starts of %d trials", len(r.Trials))
	}
	if s.skipped > 0 {
		taken, cure = taken+fmt.Sprintf(", and %d touch a gap", s.skipped), cure+", or leave out columns with many gaps"
	}
	return s, fault.Inputf("too few rows: of %d, the washout and the task's delays take %s, "+
		"which leaves %d to train on and %d to test on, where at least %d and %d are needed; %s",
		total, taken, s.training, s.heldOut(), minTraining, minTest, cure)
}

// EachTrial yields the first row of each trial and the row after its last.
func (r Recording) EachTrial() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		first := 0
		for _, next := range r.Trials {
			if next > first && !yield(first, next) {
				return
			}
			first = next
		}
		yield(first, max(r.Inputs.Len(), r.States.Len()))
	}
}

// trialStart returns the first row of the trial that holds a row.
func (r Recording) trialStart(row int) int {
	if next, _ := slices.BinarySearch(r.Trials, row+1); next > 0 {
		return r.Trials[next-1]
	}
	return 0
}

func (r Recording) checkTrials() error {
	if n := len(r.Trials); !slices.IsSorted(r.Trials) || n > 0 && (r.Trials[0] < 0 || r.Trials[n-1] >= r.Inputs.Len()) {
		return fault.Inputf("the trials must start in rising order, within the %d rows", r.Inputs.Len())
	}
	return nil
}
