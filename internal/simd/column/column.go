// Package column holds the loops over a column of samples that standardisation and Gram–Schmidt orthogonalisation need.
// A destination may be one of the sources. Each function passes as much of its slices as it can to a vector kernel, if
// there is one, and finishes the rest in Go.
package column

//go:generate go run ./gen

import (
	"math"
	"slices"

	"example.org/materio/internal/simd"
)

const stride = 16

// head returns how many of n values the vector kernels handle.
func head(n int) int {
	if simd.Vectors() {
		return n - n%stride
	}
	return 0
}

// Extent returns Σx and max|x|.
func Extent(x []float64) (sum, largest float64) {
	n := head(len(x))
	if n > 0 {
		var lanes [stride]float64
		sum = extentVector(&x[0], n, &lanes)
		largest = slices.Max(lanes[:])
	}
	for _, v := range x[n:] {
		sum += v
		if math.Abs(v) > largest {
			largest = math.Abs(v)
		}
	}
	return sum, largest
}

// Shift sets y = (x − origin)·scale, and returns Σy and Σy².
func Shift(y, x []float64, origin, scale float64) (sum, squares float64) {
	y = y[:len(x)]
	n := head(len(x))
	if n > 0 {
		sum, squares = shiftVector(&y[0], &x[0], n, origin, scale)
	}
	for i := n; i < len(x); i++ {
		y[i] = (x[i] - origin) * scale
		sum, squares = sum+y[i], squares+y[i]*y[i]
	}
	return sum, squares
}

// Dot returns Σx·y.
func Dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	n := head(len(x))
	if n > 0 {
		sum = dotVector(&x[0], &y[0], n)
	}
	for i := n; i < len(x); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

// Subtract sets z = y − a·x, and returns Σz².
func Subtract(z, y []float64, a float64, x []float64) (squares float64) {
	z, y = z[:len(x)], y[:len(x)]
	n := head(len(x))
	if n > 0 {
		squares = subtractVector(&z[0], &y[0], &x[0], n, a)
	}
	for i := n; i < len(x); i++ {
		z[i] = y[i] - a*x[i]
		squares += z[i] * z[i]
	}
	return squares
}

// Squares sets z = a·x² + b·y² + c.
func Squares(z []float64, a float64, x []float64, b float64, y []float64, c float64) {
	z, y = z[:len(x)], y[:len(x)]
	n := head(len(x))
	if n > 0 {
		squaresVector(&z[0], &x[0], &y[0], n, a, b, c)
	}
	for i := n; i < len(x); i++ {
		z[i] = a*x[i]*x[i] + b*y[i]*y[i] + c
	}
}
