package readout

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/alloc"
	"example.org/materio/internal/simd/dense"
)

// The strengths tried are powers of ten: first on a coarse grid of exponents, then by bisection around the best.
// The strongest stands for no weights at all.
const weakest, strongest, coarse = -12, 4, 4

// Ridge is ridge regression. For each target it minimises the mean squared error plus strength·Σw², where w are the
// weights of the standardised states. The bias is not penalised. (The alpha of scikit-learn is strength times the
// number of rows.) Rescaling, shifting or repeating a state changes no output, and constant states are ignored.
type Ridge struct {
	early, late          moments // the training and validation rows for choosing a strength
	earlyRows, threads   int
	origin, targetOrigin []float64
	beside               Rows
	choice
}

// choice adjusts how strengths are chosen.
type choice struct {
	joint     bool      // all targets get the strength that is best for their sum, so that their outputs compare
	laterMean []float64 // see [FitForDrift]
}

// NewRidge starts a fit to about the given number of rows. The last quarter is the validation set for choosing the
// strength.
func NewRidge(states, targets, rows, threads int) (*Ridge, error) {
	if err := checkWidths(states, targets); err != nil {
		return nil, err
	}
	rows, early := max(rows, 2), newMoments(states, targets)
	return &Ridge{
		early: early, late: newMoments(states, targets),
		earlyRows: rows * 3 / 4, threads: threads,
		beside: NewRows(min(rows, blockRows(states, targets)), early.products.Columns-states),
	}, nil
}

// Add adds whole rows of states and their targets, in time order.
func (r *Ridge) Add(states, targets []float64) {
	x, y := Rows{r.early.products.Rows, states}, Rows{len(r.early.sums), targets}
	if r.origin == nil && x.Len() > 0 {
		first := min(x.Len(), 256)
		r.origin, r.targetOrigin = x.Range(0, first).Mean(), y.Range(0, first).Mean()
	}
	for top := 0; top < x.Len(); {
		part, bottom := &r.late, min(top+r.beside.Len(), x.Len())
		if room := r.earlyRows - int(r.early.rows); room > 0 {
			part, bottom = &r.early, min(bottom, top+room)
		}
		part.add(x.Range(top, bottom), y.Range(top, bottom), r.origin, r.targetOrigin, r.beside, r.threads)
		top = bottom
	}
}

// Solve fits all rows so far. If strength is nil, each target gets the one that best predicts the last quarter
// of the rows from the others. Targets of one strength share a factorisation.
func (r *Ridge) Solve(ctx context.Context, strength *float64) (*Linear, error) {
	all := union{&r.early, &r.late}
	if err := checkRows(int(all.rows()), int(all.rows())); err != nil {
		return nil, err
	}
	if !all.finite() {
		return nil, notFinite()
	}
	s := all.scaling(r.origin)
	weights, strengths, err := r.solveScaled(ctx, strength, s)
	if err != nil {
		return nil, err
	}
	_, bias := all.means()
	dense.AddScaled(bias, 1, r.targetOrigin)
	l := s.readout(weights, bias)
	l.Strengths = strengths
	return l.finite()
}

func (r *Ridge) solveScaled(
	ctx context.Context, fixed *float64, s scaling,
) (weights dense.Matrix[float64], strengths []float64, err error) {
	all, n := union{&r.early, &r.late}, len(s.kept)
	strengths = make([]float64, len(r.early.sums))
	eq, u := newNormalEquations(n, len(strengths)), dense.New[float64](n, n)
	if fixed != nil {
		if eq.set(all, all, s); !factor(u, eq.gram, *fixed, r.threads) {
			return weights, nil, tooWeak(*fixed)
		}
		dense.SolveCholesky(r.threads, u, eq.cross)
		return eq.cross, slices.Repeat([]float64{*fixed}, len(strengths)), nil
	}
	if r.late.rows == 0 {
		return weights, nil, fault.Inputf("ridge regression got only %g rows, fewer than declared, "+
			"so none is left for choosing a strength", all.rows())
	}
	check := r.newValidation(s)
	eq.set(all[:1], all[:1], s)
	powers, err := r.choosePowers(ctx, eq, check, u)
	if err != nil {
		return weights, nil, err
	}
	eq.set(all, all, s)
	for power, targets := range groupBy(powers) {
		used, solved := math.Pow10(power), gather(&check.room, eq.cross, targets)
		if power == strongest {
			clear(solved.Data)
		} else {
			used = factorAtLeast(u, eq.gram, used, r.threads)
			dense.SolveCholesky(r.threads, u, solved)
		}
		for i := range solved.Rows {
			row := eq.cross.Row(i)
			for k, w := range solved.Row(i)[:len(targets)] {
				row[targets[k]] = w
			}
		}
		for _, target := range targets {
			strengths[target] = used
		}
	}
	return eq.cross, strengths, nil
}

func tooWeak(strength float64) error {
	return fault.Inputf("strength %g is too weak for states as collinear as these; raise it, or use method %q",
		strength, MethodLeastSquares)
}

// choosePowers returns, for each target, the exponent of the strength with the least validation error.
func (r *Ridge) choosePowers(
	ctx context.Context, early normalEquations, late *validation, u dense.Matrix[float64],
) ([]int, error) {
	const gain = 1 - 1e-4 // a candidate must improve by this factor, so that rounding does not decide
	var weightRoom []float64
	best, least := slices.Repeat([]int{strongest}, len(late.squares)), r.pooled(slices.Clone(late.squares))
	try := func(power int, targets []int) {
		if ctx.Err() != nil || !factor(u, early.gram, math.Pow10(power), r.threads) {
			return
		}
		weights := gather(&weightRoom, early.cross, targets)
		dense.SolveCholesky(r.threads, u, weights)
		for k, loss := range r.pooled(late.losses(weights, targets, r.threads)) {
			if target := targets[k]; loss < gain*least[target] {
				best[target], least[target] = power, loss
			}
		}
	}
	everyone := groupBy(best)[strongest]
	for power := strongest - coarse; power >= weakest && len(everyone) > 0; power -= coarse {
		try(power, everyone)
	}
	for step := coarse / 2; step > 0; step /= 2 {
		winners := groupBy(best)
		if winners[strongest] = nil; step == coarse/2 {
			winners[strongest] = r.worthShrinking(early, late.normalEquations, best)
		}
		for power := strongest - step; power > weakest; power -= 2 * step {
			if targets := slices.Concat(winners[power+step], winners[power-step]); len(targets) > 0 {
				try(power, targets)
			}
		}
	}
	return best, ctx.Err()
}

// worthShrinking lists the targets without weights that a strong penalty might yet serve. Its weights are nearly
// proportional to the cross products, and so can help only if those of the early and the late rows agree.
func (r *Ridge) worthShrinking(early, late normalEquations, best []int) (targets []int) {
	agreement := make([]float64, len(best))
	dense.AddColumnDots(agreement, early.cross, late.cross)
	for t, sum := range r.pooled(agreement) {
		if best[t] == strongest && sum > 0 {
			targets = append(targets, t)
		}
	}
	return targets
}

func (r *Ridge) pooled(losses []float64) []float64 {
	if r.joint {
		return slices.Repeat([]float64{floats.Sum(losses)}, len(losses))
	}
	return losses
}

// validation holds the normal equations of the validation rows. The diagonal of its upper triangle U is halved, so that
// wᵀGw = 2wᵀUw.
type validation struct {
	normalEquations
	room []float64
}

// lossRounding bounds the relative rounding error of the positive terms of a loss.
const lossRounding = 16 * epsilon

func (r *Ridge) newValidation(s scaling) *validation {
	eq := newNormalEquations(len(s.kept), len(r.late.sums))
	eq.set(union{&r.late}, union{&r.early}, s)
	if r.laterMean != nil {
		drift := standardise(s, Rows{len(r.laterMean), r.laterMean}).Data
		for i, shift := range drift {
			dense.AddScaled(eq.gram.Row(i)[i:], shift, drift[i:])
		}
	}
	for i := range eq.gram.Rows {
		eq.gram.Row(i)[i] *= (1 + lossRounding) / 2
	}
	return &validation{normalEquations: eq}
}

// losses returns the mean squared error y² − 2wᵀ(b − Uw) of each target's column w, plus a bound on its rounding error.
func (v *validation) losses(weights dense.Matrix[float64], targets []int, threads int) []float64 {
	mapped, losses := gather(&v.room, v.cross, targets), make([]float64, weights.Columns)
	dense.AddUpperMul(threads, mapped, -1, v.gram, weights)
	dense.AddColumnDots(losses, weights, mapped)
	for k, target := range targets {
		losses[k] = v.squares[target]*(1+lossRounding) - 2*losses[k]
	}
	return losses[:len(targets)]
}

// groupBy lists the indices that hold each value.
func groupBy(values []int) map[int][]int {
	groups := map[int][]int{}
	for i, value := range values {
		groups[value] = append(groups[value], i)
	}
	return groups
}

// gather copies the given columns of m into room, which grows if it must. Columns of zeros pad them to whole registers.
func gather(room *[]float64, m dense.Matrix[float64], columns []int) dense.Matrix[float64] {
	width, leading := padded(len(columns)), 0 // so many columns keep their places
	for leading < len(columns) && columns[leading] == leading {
		leading++
	}
	*room = alloc.Resize(*room, m.Rows*width)
	for i := range m.Rows {
		from, to := m.Row(i), (*room)[i*width:][:width]
		*(*[register]float64)(to[width-register:]) = [register]float64{}
		to = to[copy(to, from[:leading]):]
		for k, j := range columns[leading:] {
			to[k] = from[j]
		}
	}
	return dense.Of(m.Rows, width, *room)
}
