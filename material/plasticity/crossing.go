package plasticity

import "math"

// sample is the value of a function at a positive x.
type sample struct{ x, y float64 }

// crossing returns where f rises through 0 between two samples, to a relative tolerance. It follows the secant through
// the latest two samples in log x, and bisects if that leaves the bracket or is slow, as at a jump.
func crossing(low, high sample, tolerance float64, f func(x float64) (float64, error)) (x float64, err error) {
	const secants = 8
	for tries, before, latest := 0, low, high; high.x-low.x > tolerance*low.x && err == nil; tries++ {
		x = latest.x * math.Pow(before.x/latest.x, latest.y/(latest.y-before.y))
		if tries >= secants || !(low.x <= x && x <= high.x) {
			x = math.Sqrt(low.x * high.x)
		}
		margin := tolerance / 2 * low.x // so that the bracket closes from both sides
		before, latest.x = latest, min(max(x, low.x+margin), high.x-margin)
		if latest.y, err = f(latest.x); latest.y < 0 {
			low = latest
		} else {
			high = latest
		}
	}
	return (low.x + high.x) / 2, err
}
