package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// sentinelDigits matches what loggers write for a missing reading: all nines, or an integer's limit.
var sentinelDigits = regexp.MustCompile(`^(9{3,}(\.9+)?|3276[78]|65535|214748364[78]|4294967295)$`)

// HasSentinelDigits reports whether a magnitude, in the file's unit, is one that loggers write for a missing reading.
func HasSentinelDigits(size float64) bool {
	return size > 998 && sentinelDigits.MatchString(strconv.FormatFloat(math.Round(size*1e4)/1e4, 'f', -1, 64))
}

// markSentinels turns a number such as −9999 into a gap if it is ten times every other reading. Among whole numbers,
// which may be counts or labels, it must also be negative.
func (c *cells) markSentinels(scale float64) {
	const farAbove = 10
	largest := 0.0
	for _, value := range c.values {
		if math.Abs(value) > largest {
			largest = math.Abs(value)
		}
	}
	if !HasSentinelDigits(largest / scale) {
		return
	}
	next, fractions := 0.0, false
	for _, value := range c.values {
		if size := math.Abs(value); size < largest {
			next, fractions = max(next, size), fractions || math.Abs(math.Remainder(size/scale, 1)) > 1e-12*size/scale
		}
	}
	if next == 0 || largest < farAbove*next {
		return
	}
	for row, value := range c.values {
		if value == -largest || value == largest && fractions {
			if c.values[row] = math.NaN(); c.gap.problem == "" || c.gap.row > row {
				c.gap = gap{row, fmt.Sprintf("%.10g marks a missing reading; replace it", value/scale)}
			}
		}
	}
}
