package info

import (
	"math"

	"example.org/materio/internal/alloc"
	"example.org/materio/internal/simd/column"
)

// screening examines T and S, to find out which tests can hold.
type screening struct {
	version    int64 // of the problem that the next two belong to
	regression gaussian
	target     traits

	centred, sums []float64
	cosines       [slowModes + nextModes][]float64
}

// traits are the properties of a series that break a circular shift, if source and target both have them.
type traits struct {
	drifts   bool // its level or its variance changes over the whole recording
	coherent bool // it stays correlated with itself over long times, as a periodic series does
	clock    int  // it changes only at multiples of so many samples; 0 if it changes at most once
}

func (s *screening) condition(p *problem) {
	if s.version != p.version {
		s.version = p.version
		s.regression.condition(p.target(), p.given())
		s.target = traits{clock: -1}
	}
}

// shared returns the traits that the target shares with any column of the source. Its clock is at least 1.
func (s *screening) shared(p *problem, source []variable) traits {
	if s.condition(p); s.target.clock < 0 {
		s.target = s.traitsOf(p.target().values, s.regression.residual)
	}
	shared, target := traits{clock: s.target.clock}, s.target
	for i := 0; i < len(source) && target != (traits{clock: 1}); i++ {
		of := s.traitsOf(source[i].values, nil)
		shared.drifts = shared.drifts || target.drifts && of.drifts
		shared.coherent = shared.coherent || (target.coherent || target.drifts) && (of.coherent || of.drifts)
		shared.clock = gcd(shared.clock, of.clock)
	}
	shared.clock = max(shared.clock, 1)
	return shared
}

// traitsOf examines a column. Its variance is taken from its residual, if that is given.
func (s *screening) traitsOf(x, residual []float64) (t traits) {
	s.centred = alloc.Resize(s.centred, len(x))
	if centre(s.centred, x) == 0 {
		return t
	}
	for i, last := 1, 0; i < len(x) && t.clock != 1; i++ {
		if x[i] != x[i-1] {
			if last > 0 {
				t.clock = gcd(t.clock, i-last)
			}
			last = i
		}
	}
	// For a series with a short memory, both are Σ ρ(k)² over all lags.
	level, distant := s.spectrum(s.centred), shiftedOverlap(s.centred, s.centred)
	t.coherent = distant > 3*level.overlap(&level) || distant > coherentShare*float64(len(x))
	if t.drifts = level.drifts(); t.drifts {
		return t
	}
	if residual == nil {
		residual = s.centred
	}
	for i, value := range residual {
		s.centred[i] = math.Abs(value)
	}
	if centre(s.centred, s.centred) > 0 {
		variance := s.spectrum(s.centred)
		t.drifts = variance.drifts()
	}
	return t
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// inflation returns the variance of the correlation of T and S given C under the null hypothesis, over that for
// independent samples. Memory in both raises it, as does a variance that changes in both at once. spiky is set if a few
// samples carry the variance of both, so that their correlation is not normally distributed.
func (s *screening) inflation(p *problem, source []variable) (inflation float64, spiky bool) {
	s.condition(p)
	g := &s.regression
	if g.regress(source, nil).empty {
		return 1, true
	}
	unexplained := s.spectrum(g.final)
	for _, x := range g.basis.columns[g.given:g.basis.used] {
		of := s.spectrum(x)
		together, tails := fourthMoments(g.residual, g.final, x)
		memory := max(unexplained.overlap(&of), shiftedOverlap(g.final, x)/3, 1)
		inflation, spiky = max(inflation, memory*max(together, 1)), spiky || tails > 9+float64(p.count)/4
	}
	return inflation, spiky
}

const (
	slowModes = 3  // cosines of ½, 1 and 1½ periods over the recording: a trend
	nextModes = 16 // the next faster ones, with which a stationary series has as much variance
	// A series drifts if a slow mode has this many times the mean variance of the next ones. A flat spectrum does so
	// with a chance of 0.04.
	driftRatio = 8
	// A series is coherent if its squared autocorrelation at distant lags averages this much.
	coherentShare = 0.03
)

// spectrum divides the variance of a centred column among time scales. All entries are shares of the total.
type spectrum struct {
	samples int
	octaves [32]float64 // the details of the Haar wavelet transform, from the fastest
	modes   [slowModes + nextModes]float64
}

func (s *screening) spectrum(x []float64) spectrum {
	out, total := spectrum{samples: len(x)}, column.Dot(x, x)
	if total == 0 {
		return out
	}
	const coarse = 128 // the slow modes are taken from at most so many block sums
	s.sums = alloc.Resize(s.sums, len(x)/2)
	for octave, done := 0, false; len(x) > 1; octave++ {
		if !done && len(x) <= coarse {
			s.project(x, total*float64(int(1)<<octave), &out)
			done = true
		}
		sums, squares := s.sums[:len(x)/2], 0.0
		for i := range sums {
			a, b := x[2*i], x[2*i+1]
			sums[i], squares = a+b, squares+(a-b)*(a-b)
		}
		x, out.octaves[octave] = sums, squares/total/float64(int(2)<<octave)
	}
	return out
}

// project computes the slowest modes of the discrete cosine transform.
func (s *screening) project(x []float64, total float64, out *spectrum) {
	n := float64(len(x))
	for mode := range min(len(s.cosines), len(x)-1) {
		if len(s.cosines[mode]) != len(x) {
			s.cosines[mode] = alloc.Resize(s.cosines[mode], len(x))
			for i := range x {
				s.cosines[mode][i] = math.Sqrt(2/n) * math.Cos(math.Pi*float64(mode+1)*(float64(i)+0.5)/n)
			}
		}
		projection := column.Dot(x, s.cosines[mode])
		out.modes[mode] = projection * projection / total
	}
}

func (a *spectrum) drifts() bool {
	var next float64
	for _, share := range a.modes[slowModes:] {
		next += share / nextModes
	}
	return max(a.modes[0], a.modes[1], a.modes[2]) > driftRatio*next
}

// overlap returns Bartlett's factor 1 + 2·Σ ρa(k)·ρb(k), computed over octaves. It is 1 if either column is white.
func (a *spectrum) overlap(b *spectrum) (factor float64) {
	for octave, details := 0, a.samples/2; details > 0; octave, details = octave+1, details/2 {
		factor += a.octaves[octave] * b.octaves[octave] * float64(a.samples) / float64(details)
	}
	return factor
}

// shiftedOverlap estimates the same factor from the correlations at 16 circular shifts. It is noisy, and exceeds three
// times the truth once in 20,000, but it sees a frequency that both columns share, which an octave hides.
func shiftedOverlap(a, b []float64) float64 {
	const shifts = 16
	n, squares := len(a), 0.0
	for i := range shifts {
		k := (i + 1) * n / (shifts + 1)
		product := column.Dot(a[k:], b[:n-k]) + column.Dot(a[:k], b[n-k:])
		squares += product * product
	}
	return squares / shifts * float64(n) / max(column.Dot(a, a)*column.Dot(b, b), math.SmallestNonzeroFloat64)
}

// fourthMoments returns E[final²·x²] and E[residual⁴]·E[x⁴], for columns scaled to a variance of 1. They are 1 and 9
// for independent normal columns.
func fourthMoments(residual, final, x []float64) (together, tails float64) {
	var ofResidual, ofX float64
	for i, v := range x {
		r, square := residual[i]*residual[i], v*v
		together, ofResidual, ofX = together+final[i]*final[i]*square, ofResidual+r*r, ofX+square*square
	}
	n := float64(len(x))
	r, v := column.Dot(residual, residual), column.Dot(x, x)
	f := max(column.Dot(final, final), math.SmallestNonzeroFloat64)
	return n * (together / f) / v, n * n * (ofResidual / r / r) * (ofX / v / v)
}
