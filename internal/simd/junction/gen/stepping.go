package gen

import (
	"fmt"

	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/internal/simd/vec"
)

// steppingKernels are the kernels of a circuit's adaptive steps.
var steppingKernels = []kernel{
	combination("a"), combination("a", "b"), combination("a", "b", "c"), combination("a", "b", "c", "d"),
	{"Defect", "gives the current that a tangent misses",
		[]string{"intercept", "conductance", "tangent", "voltage"}, false, 2, defect},
}

func combination(terms ...string) kernel {
	return kernel{fmt.Sprint("Combine", len(terms)), "sets sum to a weighted sum of the other arrays",
		append([]string{"sum"}, terms...), false, 2, func(m maths) {
			sum := m.mul(m.load(terms[0]), m.coefficient(slot.StepWeight))
			for k, array := range terms[1:] {
				sum = m.fma(m.load(array), m.coefficient(slot.StepWeight+1+k), sum)
			}
			m.store("sum", sum)
		}}
}

// compare emits the loop of junction.Compare. Its sums stay in registers, which the other kernels have no way to do.
func compare(m vec.Machine) {
	m.Func("compare", "func(state, otherState, conductance, otherConductance, voltage []float64, moves *[8]float64, "+
		"scale float64) (squares, weighted, power, net float64)")
	x, otherX, g, otherG := m.Param("state"), m.Param("otherState"), m.Param("conductance"), m.Param("otherConductance")
	voltage, scale, at := m.Param("voltage"), m.Local(), m.Int(0)
	m.Store(m.Argument("scale"), scale)
	squares, weighted, power, net, largest := m.Zero(), m.Zero(), m.Zero(), m.Zero(), m.Zero()
	m.While(at, vec.Less, m.Len("state"), func() {
		move := m.Abs(m.Sub(x.Index(at, 8), otherX.Index(at, 8)))
		m.Set(largest, m.Max(move, largest))
		own, other, v := m.Load(g.Index(at, 8)), m.Load(otherG.Index(at, 8)), m.Load(voltage.Index(at, 8))
		lower, change, v2 := m.Min(own, other), m.Sub(own, other), m.Mul(v, v)
		m.AddProduct(net, change, v2)
		difference := m.Max(m.Mul(move, scale), m.Div(m.Abs(change), lower))
		square, share := m.Mul(difference, difference), m.Mul(v2, lower)
		m.Set(squares, m.Add(squares, square))
		m.AddProduct(weighted, square, share)
		m.Set(power, m.Add(power, share))
		m.Advance(m.Lanes, at)
	})
	m.Store(largest, m.Param("moves").At(0))
	m.Result("squares", m.Sum(squares))
	m.Result("weighted", m.Sum(weighted))
	m.Result("power", m.Sum(power))
	m.Result("net", m.Sum(net))
	m.Return()
}

func defect(m maths) {
	m.store("intercept", m.mul(m.sub(m.load("conductance"), m.load("tangent")), m.load("voltage")))
}
