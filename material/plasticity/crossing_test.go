package plasticity

import (
	"math"
	"testing"
)

func TestACrossingIsFoundQuicklyOrAtAJump(t *testing.T) {
	for most, f := range map[int]func(float64) float64{
		6:  func(x float64) float64 { return x * (x - math.Pi) },
		22: func(x float64) float64 { return math.Copysign(1, x-math.Pi) + 0.999 },
	} {
		calls := 0
		x, _ := crossing(sample{2, f(2)}, sample{4, f(4)}, 1e-4, func(x float64) (float64, error) {
			calls++
			return f(x), nil
		})
		if math.Abs(x/math.Pi-1) > 5e-5 || calls > most {
			t.Errorf("got %g after %d calls, want π within %d", x, calls, most)
		}
	}
}
