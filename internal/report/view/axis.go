// Package view decides what a figure looks like: its ranges, units, colours and geometry, and what is left out when it
// is too large. The web page and the saved figures both draw these views.
//
// A mark is a line or dot in a picture, and a code is a value quantised to the index of a colour.
package view

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.org/materio/figure"
)

// Axis maps values to positions. Positions are linear on the page.
type Axis struct {
	Label    string   `json:"label"`
	Unit     string   `json:"unit"`
	Title    string   `json:"title"`    // the label, and the unit of the ticks
	Prefixed bool     `json:"prefixed"` // the unit takes SI prefixes
	Log      bool     `json:"log"`      // position = log10(value)
	Factor   float64  `json:"factor"`   // otherwise position = value / Factor
	Min      float64  `json:"min"`
	Max      float64  `json:"max"`
	Names    []string `json:"names,omitempty"` // of positions 0, 1, 2, ...
	Whole    bool     `json:"whole"`           // ticks only at integers
	Reversed bool     `json:"reversed"`        // positions increase downwards
}

// Position places a value on the axis. It is NaN for a value that the axis cannot show.
func (a *Axis) Position(value float64) float64 {
	switch {
	case !Finite(value) || a.Log && value <= 0:
		return math.NaN()
	case a.Log:
		return math.Log10(value)
	}
	return value / a.Factor
}

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return !math.IsNaN(v - v) }

// extent gathers the range of finite values.
type extent struct {
	low, high, lowestPositive float64
	fractional                bool
}

func newExtent() extent {
	return extent{low: math.Inf(1), high: math.Inf(-1), lowestPositive: math.Inf(1)}
}

func (e *extent) add(values ...float64) {
	low, high, lowestPositive := e.low, e.high, e.lowestPositive
	for _, v := range values {
		if math.Abs(v) >= lowestPositive && v >= low && v <= high || !Finite(v) { // most values, of either sign
			continue
		}
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		if v < lowestPositive && v > 0 {
			lowestPositive = v
		}
	}
	e.low, e.high, e.lowestPositive = low, high, lowestPositive
	e.fractional = e.fractional ||
		slices.ContainsFunc(values, func(v float64) bool { return Finite(v) && v != math.Trunc(v) })
}

// newAxis returns an axis that spans the extent. A log axis with no positive values becomes linear.
func newAxis(quantity figure.Axis, e extent) Axis {
	if e.low > e.high {
		e.low, e.high = 0, 1
	}
	a := Axis{Label: quantity.Label, Unit: quantity.Unit, Prefixed: takesPrefix(quantity.Unit), Factor: 1}
	unit := quantity.Unit
	if a.Log = quantity.Log && Finite(e.lowestPositive); a.Log {
		e.low = e.lowestPositive
	} else {
		a.Factor, unit = scaledUnit(max(-e.low, e.high), unit)
		a.Whole = !e.fractional && a.Factor == 1 && e.high-e.low >= 2
	}
	a.Title = Heading(figure.Axis{Label: quantity.Label, Unit: unit})
	a.Min, a.Max = a.Position(e.low), a.Position(e.high)
	if size := max(-a.Min, a.Max); a.Max-a.Min <= 1e-9*size {
		half := 0.5
		if !a.Log && size > 0 {
			half = size / 10
		}
		a.Min, a.Max = a.Min-half, a.Max+half
	}
	return a
}

// indexAxis has a cell at each of the positions 0 to cells-1, named or numbered.
func indexAxis(quantity figure.Axis, cells int, names []string) Axis {
	a := Axis{
		Label: quantity.Label, Title: quantity.Label, Factor: 1, Min: -0.5, Max: float64(max(cells, 1)) - 0.5,
		Whole: true,
	}
	for _, name := range names {
		a.Names = append(a.Names, Shorten(name, 40))
	}
	return a
}

func (a *Axis) pad(share float64) {
	margin := share * (a.Max - a.Min)
	a.Min, a.Max = a.Min-margin, a.Max+margin
}

// Heading writes a quantity as "label (unit)".
func Heading(quantity figure.Axis) string {
	if quantity.Label == "" || quantity.Unit == "" {
		return quantity.Label + quantity.Unit
	}
	return quantity.Label + " (" + quantity.Unit + ")"
}

// Shorten truncates text to at most limit characters.
func Shorten(text string, limit int) string {
	if letters := []rune(text); len(letters) > limit {
		return string(letters[:limit-1]) + "…"
	}
	return text
}

func takesPrefix(unit string) bool {
	return slices.Contains([]string{"s", "V", "A", "S", "Ω", "W", "J", "Hz", "F", "C", "m", "M", "Wb", "V s", "V·s"},
		unit)
}

// scaledUnit chooses the multiple of a unit in which values up to size read well.
func scaledUnit(size float64, unit string) (factor float64, scaled string) {
	prefixed := takesPrefix(unit) && (unit != "s" || size < 1)
	if size < 1e-300 || size >= 0.1 && size < 1e3 || !prefixed && size >= 1e-2 && size < 1e5 {
		return 1, unit
	}
	exponent := int(math.Floor(math.Log10(size)/3+1e-9)) * 3
	if prefixed && exponent >= -18 && exponent <= 12 {
		return math.Pow10(exponent), []string{"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T"}[exponent/3+6] + unit
	}
	return math.Pow10(exponent), strings.TrimSpace("×" + powerOfTen(exponent) + " " + unit)
}

// Quantity writes a value to four digits with its unit, such as 12.5 µA.
func Quantity(value float64, unit string) string { return withUnit(value, unit, 4) }

// Moment is like Quantity, with enough digits to tell any row of a run from the next.
func Moment(time float64, unit string) string { return withUnit(time, unit, 10) }

func withUnit(value float64, unit string, digits int) string {
	factor, unit := scaledUnit(math.Abs(value), unit)
	if unit != "" && !strings.HasPrefix(unit, "×") {
		unit = " " + unit
	}
	return Digits(value/factor, digits) + unit
}

// Digits rounds to a number of significant digits, but keeps whole numbers whole.
func Digits(value float64, digits int) string {
	text := strconv.FormatFloat(value+0, 'g', digits, 64)
	if size := math.Abs(value); size >= math.Pow10(digits)-0.5 && size < 1e7 {
		text = strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strings.ReplaceAll(text, "-", "−")
}

func powerOfTen(exponent int) string {
	return "10" + strings.Map(func(r rune) rune {
		if r == '-' {
			return '⁻'
		}
		return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[r-'0']
	}, fmt.Sprint(exponent))
}
