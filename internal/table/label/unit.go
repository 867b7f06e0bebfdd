package label

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.org/materio/internal/lazy"
)

// Unit is Factor × 10^Power times the SI unit Base. The zero value leaves a column unscaled.
type Unit struct {
	Base    string
	Power   int
	Factor  float64 // 0 for none
	Problem string  // why the column cannot be scaled
}

// Scale returns the size of the unit in SI units.
func (u Unit) Scale() float64 { return max(1, u.Factor) * math.Pow10(u.Power) }

var (
	prefixes = map[string]int{"": 0, "f": -15, "p": -12, "n": -9, "u": -6, "µ": -6, "μ": -6, "m": -3, "k": 3, "M": 6,
		"G": 9, "T": 12, "pico": -12, "nano": -9, "micro": -6, "mu": -6, "milli": -3, "kilo": 3, "mega": 6}
	bases = map[string]string{"V": "V", "A": "A", "s": "s", "S": "S", "m": "m", "F": "F", "W": "W", "C": "C", "J": "J",
		"K": "K", "Hz": "Hz",
		"\u03a9": "ohm", "\u2126": "ohm", "ohm": "ohm", "volt": "V", "amp": "A", "ampere": "A", "siemens": "S",
		"sec": "s", "second": "s", "metre": "m", "meter": "m"}
	otherUnits = map[string]Unit{"cm": {Base: "m", Power: -2}, "micron": {Base: "m", Power: -6},
		"microns": {Base: "m", Power: -6}, "Å": {Base: "m", Power: -10}}
	longTimes = map[string]float64{"min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600, "d": 86400,
		"day": 86400}

	bracketedUnit = lazy.Regexp(`^(.*?\S)[\s_]*[(\[{（]\s*([^()\[\]{}]*?)\s*[)\]}）]$`)
	powerOfTen    = lazy.Regexp(`^[x×*]?\s*(?:10\^|1?[eE])([+-]?\d{1,2})\s*(\D*)$`)
	introduction  = lazy.Regexp(`(?i)^(in\s+|units?\s*[:=]\s*|/\s*)`)
	garbledPrefix = lazy.Regexp(`^\?+[AVs]$`)
	qualifier     = lazy.Regexp(`(?i)[\s_,]*(rms|dc|ac|pp|peak)$`)
	trailingUnit  = lazy.Regexp(`^(.*?\S)(\s*[/,]\s*|\s+in\s+|[\s_]+)([^\s/,_]+)$`)
)

var spellings = strings.NewReplacer("Âµ", "µ", "Î¼", "µ", `$\mu$`, "µ", `\mu`, "µ", `\g(m)`, "µ", "micro-", "µ",
	"⁻", "^-", "¹", "1", "²", "2", "³", "3", "⁶", "6", "⁹", "9")

// respell undoes what typesetting and encodings make of a unit: superscripts, and µ in LaTeX, in Origin, encoded twice,
// or in Windows' code page.
func respell(text string) string {
	if !utf8.ValidString(text) {
		text = strings.ReplaceAll(text, "\xb5", "µ")
	}
	return spellings.Replace(text)
}

// ParseUnit parses the unit of the named quantity. An unknown unit leaves the column unscaled.
func ParseUnit(text, quantity string) Unit {
	text = respell(introduction().ReplaceAllString(text, ""))
	if !utf8.ValidString(text) || strings.ContainsRune(text, utf8.RuneError) {
		return Unit{Problem: "its unit is not UTF-8 text; save the file as UTF-8, or write u for µ"}
	}
	if m := powerOfTen().FindStringSubmatch(text); m != nil {
		u := ParseUnit(m[2], quantity)
		power, _ := strconv.Atoi(m[1]) // the pattern admits only digits
		u.Power += power
		return u
	}
	text = strings.ReplaceAll(qualifier().ReplaceAllString(text, ""), " ", "")
	if MentionsTime(quantity) {
		lower := strings.ToLower(text)
		if factor, ok := longTimes[strings.TrimSuffix(lower, "s")]; ok {
			return Unit{Base: "s", Factor: factor}
		}
		if u := prefixedUnit(lower); u.Base == "s" {
			return u
		}
	}
	if u, ok := otherUnits[text]; ok {
		return u
	}
	if text == "MV" || text == "MA" {
		return Unit{Problem: fmt.Sprintf(
			"the unit %s may mean mega or milli; write m%s, or convert the column to %[2]s", text, text[1:])}
	}
	u := prefixedUnit(text)
	if u.Base == "" && garbledPrefix().MatchString(text) {
		u.Problem = fmt.Sprintf("the prefix of the unit %q is unknown; write u for µ, or give --unit", text)
	}
	return u
}

// prefixedUnit parses a unit with an SI prefix. It accepts the wrong letter case wherever that cannot change the scale.
func prefixedUnit(text string) Unit {
	for _, forgiving := range []bool{false, true} {
		for cut := range text {
			prefix, symbol := text[:cut], text[cut:]
			forms := []string{symbol}
			if forgiving {
				lower := strings.ToLower(symbol)
				forms = append(forms, lower, strings.TrimSuffix(lower, "s"))
				if lower == "v" || lower == "a" && cut > 0 {
					forms = append(forms, strings.ToUpper(symbol))
				}
				if len(prefix) > 1 || slices.Contains([]string{"K", "U", "N"}, prefix) {
					prefix = strings.ToLower(prefix)
				}
			}
			power, known := prefixes[prefix]
			for _, spelling := range forms {
				if base, ok := bases[spelling]; ok && known && (len(spelling) == len(symbol) || len(spelling) > 2) {
					return Unit{Base: base, Power: power}
				}
			}
		}
	}
	return Unit{}
}

// ScaleLengthsToFirst changes the headings so that all lengths are converted to the first unit of length among them,
// rather than to metres.
func ScaleLengthsToFirst(headings []Heading) {
	first := slices.IndexFunc(headings, func(h Heading) bool { return h.Unit.Base == "m" })
	for i := len(headings) - 1; i >= 0; i-- {
		if headings[i].Unit.Base == "m" {
			headings[i].Unit.Power -= headings[first].Unit.Power
		}
	}
}
