// Package label reads the heading of a column: its name and its unit.
package label

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.org/materio/internal/lazy"
)

// Heading is what a header says of one column.
type Heading struct {
	Full, Bare string // with and without the unit
	Alias      string // another name, in case the header is only a title: its index or its cell in the units row
	Unit       Unit
	Unnamed    bool // like a pandas index: it can be found by position, but is not listed
}

// Key normalises a name for matching: it is in lower case, and each run of spaces, hyphens and underscores becomes one
// space.
func Key(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r == '_' || r == '-' || unicode.IsSpace(r)
	}), " ")
}

// TimeNames lists the usual names of a time column, normalised by [Key], in order of preference.
var TimeNames = []string{"time", "t", "elapsed time", "elapsed", "relative time", "seconds", "secs", "sec", "zeit",
	"timestamp", "time stamp", "datetime", "date time", "date/time", "date"}

// IsTimeName reports whether name matches one of [TimeNames].
func IsTimeName(name string) bool { return slices.Contains(TimeNames, Key(name)) }

// MentionsTime reports whether name is one of [TimeNames], or holds the word as instruments write it: "Smu2.Time[1]",
// "CH1 Time", "MeasTime" or LabVIEW's "X_Value".
func MentionsTime(name string) bool {
	return IsTimeName(name) || Key(name) == "x value" || slices.ContainsFunc(Words(name), func(word string) bool {
		return slices.Contains([]string{"time", "times", "timestamp", "timestamps", "zeit"}, strings.ToLower(word))
	})
}

// Words splits a name at everything but letters and digits, around numbers, and where a capital follows a small letter.
func Words(name string) (words []string) {
	var previous rune
	for _, c := range name {
		switch {
		case !unicode.IsLetter(c) && !unicode.IsDigit(c):
			c = 0
		case previous == 0 || unicode.IsDigit(c) != unicode.IsDigit(previous) ||
			unicode.IsUpper(c) && unicode.IsLower(previous):
			words = append(words, string(c))
		default:
			words[len(words)-1] += string(c)
		}
		previous = c
	}
	return words
}

// Parse splits "Current (nA)", "I [µA]", "V/mV" or "time_ms" into a name and a unit.
func Parse(text string) Heading {
	h := Heading{Full: text, Bare: text}
	if m := bracketedUnit().FindStringSubmatch(text); m != nil {
		h.Bare, h.Unit = m[1], ParseUnit(m[2], m[1])
	} else if m := trailingUnit().FindStringSubmatch(text); m != nil {
		u := ParseUnit(m[3], m[1])
		// After a mere space or underscore, "wire_A" and "V_ps" are names with subscripts.
		looksLikeSubscript := len(m[3]) == 1 || strings.ToLower(m[3]) == m[3] && u.Base != "m" && u.Base != "ohm"
		subscript := strings.Trim(m[2], " _") == "" && !MentionsTime(m[1]) &&
			(u.Base == "s" || looksLikeSubscript && !isSpelledOut(m[1], u))
		if !IsTimeName(m[1]) && u.Factor != 0 && strings.Trim(m[2], " _") == "" {
			subscript = true // "rise_time_min" may be a minimum
		}
		if u.Problem != "" || u.Base != "" && !subscript {
			h.Bare, h.Unit = m[1], u
		}
	}
	if h.Unit == (Unit{}) {
		h.Unit = unitWithin(text)
	}
	return h
}

// The words, in lower case, that name a voltage and a current.
var (
	VoltageWords = []string{"voltage", "voltages", "volt", "volts", "bias", "potential", "spannung", "v", "u"}
	CurrentWords = []string{"current", "currents", "curr", "amps", "strom", "i"}
)

// looseUnit matches a small unit that stands apart or begins with a capital. One after a number is a setting, as in
// "I at 10 mA", and one with a slash is part of another unit.
var looseUnit = lazy.Regexp(`^(.*[^\d\s/]\s|.*[^\pL\d\s/]|.*\p{Ll})` +
	`((?i:[muµμ]v|[muµμnp]a|[muµμn]s))(?:$|[^\pL\d/][^/]*$)`)

// unitWithin finds a unit in any other place or letter case, as in "I_uA_avg", "v_mv" or "TimeMs". To be no subscript,
// it must suit the quantity that the words before it name.
func unitWithin(text string) Unit {
	m := looseUnit().FindStringSubmatch(respell(text))
	if m == nil {
		return Unit{}
	}
	name, symbol := m[1], m[2]
	names := func(quantity []string) bool {
		return slices.ContainsFunc(Words(name), func(word string) bool {
			return slices.Contains(quantity, strings.ToLower(word))
		})
	}
	last, _ := utf8.DecodeLastRuneInString(name)
	switch u := prefixedUnit(strings.ToLower(symbol)); {
	case unicode.IsLetter(last) && symbol == strings.ToLower(symbol): // the end of a word, as in "V_rms"
	case symbol == "MV" || symbol == "MA" || symbol == "Na": // perhaps mega, a moving average, or sodium
	case u.Base == "V" && names(VoltageWords), u.Base == "A" && names(CurrentWords),
		u.Base == "s" && MentionsTime(name):
		return u
	}
	return Unit{}
}

func isSpelledOut(quantity string, u Unit) bool {
	word, ok := map[string]string{"V": "voltage", "A": "current", "S": "conductance"}[u.Base]
	return ok && strings.HasSuffix(Key(quantity), word)
}
