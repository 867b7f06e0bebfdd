package iv

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.org/materio/fault"
	"example.org/materio/internal/table"
	"example.org/materio/internal/table/label"
)

// columns names the columns of a recording.
type columns struct {
	voltage, current, reference string
	guessed                     bool // they were chosen among several
}

// quantity says how the columns of a voltage or of a current are called.
type quantity struct {
	name, symbol, unit string
	words              []string // in lower case
}

func voltageQuantity() quantity {
	return quantity{"voltage", "V", "V", label.VoltageWords}
}

func currentQuantity() quantity {
	return quantity{"current", "I", "A", label.CurrentWords}
}

// subscripts may follow a quantity's symbol, in any letter case.
var subscripts = []string{"d", "ds", "meas", "measure", "measured", "out", "dut", "dev", "app", "applied", "drain",
	"top", "source", "force", "sense", "bias"}

// channel returns what is left of a name without the quantity: "smu2" for "Smu2.V", "a" for "AV" and "ds" for "Vds". It
// returns false if the name is not one of the quantity.
func (q quantity) channel(name string) (string, bool) {
	words := label.Words(name)
	for i, word := range words {
		rest, found := "", slices.Contains(q.words, strings.ToLower(word))
		if !found && len(word) == 2 {
			rest, found = strings.CutSuffix(strings.ToUpper(word), q.symbol)
		}
		if after, starts := strings.CutPrefix(strings.ToUpper(word), q.symbol); !found && starts {
			rest = after
			found = len(after) <= 2 && word[:1] == q.symbol || slices.Contains(subscripts, strings.ToLower(after))
		}
		if found {
			words[i] = rest
			return strings.ToLower(strings.Join(words, "")), true
		}
	}
	return "", false
}

// candidates returns the columns that may hold the quantity, by their unit or their name, and that have readings in
// most rows, which a sweep's settings and a floating electrode's current have not.
func (q quantity) candidates(t *table.Table) []string {
	return slices.DeleteFunc(t.Names(), func(name string) bool {
		if _, named := q.channel(name); t.Unit(name) != q.unit && (!named || t.Unit(name) != "") {
			return true
		}
		values, err := t.WithGaps(name)
		return err == nil && 2*floats.Count(math.IsNaN, values[0]) > len(values[0])
	})
}

// isCountOrConstant recognises a row number, which may be called "i", and a setting such as a compliance.
func isCountOrConstant(t *table.Table, name string) bool {
	values, err := t.Column(name)
	if err != nil || len(values) < 3 {
		return false
	}
	step := values[1] - values[0]
	for row, value := range values {
		if value != values[0]+float64(row)*step {
			return false
		}
	}
	return step == 0 || step == 1
}

// plain returns the candidate that is called by the quantity's name or symbol, or is the only one in its unit, if any.
// With no candidates it returns a column of that name, so that its fault is reported.
func (q quantity) plain(t *table.Table, candidates []string) string {
	for _, name := range []string{q.name, q.symbol} {
		if t.Has(name) && (len(candidates) == 0 || slices.Contains(candidates, t.Listed(name))) {
			return name
		}
	}
	return only(slices.DeleteFunc(slices.Clone(candidates), func(name string) bool { return t.Unit(name) != q.unit }))
}

// partner returns the one column of the quantity that has the same channel as a column of the other quantity, if any.
func (q quantity) partner(candidates []string, other quantity, name string) string {
	want, ok := other.channel(name)
	return only(slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		got, named := q.channel(candidate)
		return !ok || !named || got != want
	}))
}

func only(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return ""
}

// terminal names the columns of one electrode, such as "8_V" and "8_I", "AV" and "AI", or "Smu2.V" and "Smu2.I".
type terminal struct{ voltage, current string }

func (l Layout) chooseColumns(t *table.Table) (c columns, err error) {
	voltage, current := voltageQuantity(), currentQuantity()
	c = columns{voltage: l.Voltage, current: l.Current, reference: l.Reference}
	if l.Shunt > 0 {
		if c.voltage == "" || c.current == "" {
			return c, fault.Inputf("%s: with --shunt, name the column of the voltage across the shunt with --current, "+
				"and that across both it and the device with --voltage", t.Path)
		}
		current.unit, c.reference = voltage.unit, cmp.Or(c.reference, c.current)
	}
	if c.voltage == "" || c.current == "" {
		c.guess(t, voltage, current)
	}
	if c.reference == NoReference {
		c.reference = ""
	}
	err = cmp.Or(voltage.check(t, c.voltage, voltage.name), current.check(t, c.current, current.name))
	if c.reference != "" {
		err = cmp.Or(err, voltage.check(t, c.reference, "reference"))
	}
	return c, err
}

// guess fills in the columns that were not stated. A voltage and a current of one channel belong together.
func (c *columns) guess(t *table.Table, voltage, current quantity) {
	voltages, currents := voltage.candidates(t), current.candidates(t)
	c.guessed = len(voltages) > 1 || len(currents) > 1
	if len(voltages) == 1 && len(currents) > 1 {
		currents = slices.DeleteFunc(currents, func(name string) bool { return isCountOrConstant(t, name) })
	}
	if c.voltage == "" && c.current != "" {
		c.voltage = voltage.partner(voltages, current, t.Listed(c.current))
	}
	c.voltage = cmp.Or(c.voltage, voltage.plain(t, voltages), only(voltages))
	if c.voltage == "" && c.current == "" {
		var terminals []terminal
		for _, name := range voltages {
			if partner := current.partner(currents, voltage, name); partner != "" {
				terminals = append(terminals, terminal{name, partner})
			}
		}
		if len(terminals) == 1 {
			c.voltage = terminals[0].voltage
		} else if driven, other, ok := twoEnds(t, terminals); ok {
			c.voltage, c.reference = driven.voltage, cmp.Or(c.reference, other.voltage)
		}
	}
	c.current = cmp.Or(c.current, current.partner(currents, voltage, t.Listed(c.voltage)),
		current.plain(t, currents), only(currents))
}

// twoEnds reports whether there are two terminals, and what flows into one flows out of the other. The driven one is
// that whose voltage varies more.
func twoEnds(t *table.Table, terminals []terminal) (driven, other terminal, ok bool) {
	if len(terminals) != 2 {
		return driven, other, false
	}
	driven, other = terminals[0], terminals[1]
	values, err := t.Columns(driven.voltage, other.voltage, driven.current, other.current)
	if err != nil {
		return driven, other, false
	}
	if stat.Variance(values[0], nil) < stat.Variance(values[1], nil) {
		driven, other = other, driven
	}
	const leak = 0.2 // of the current
	through := floats.Norm(values[2], 2)
	floats.Add(values[2], values[3])
	return driven, other, floats.Norm(values[2], 2) < leak*through
}

func (q quantity) check(t *table.Table, name, flag string) error {
	switch has := t.Unit(name); {
	case name == "":
		return fault.Inputf("%s has no unique %s column; name it with --%s, and %s", t.Path, q.name, flag,
			fault.Suggest(q.name, t.Names()))
	case has == "V" && q.unit == "A":
		return fault.Inputf("%s: column %s is in V, not A; name the right one with --%s, or give --shunt OHMS if it is "+
			"the voltage across a shunt", t.Path, name, flag)
	case has != "" && has != q.unit:
		return fault.Inputf("%s: column %s is in %s, not %s; name the right one with --%s", t.Path, name, has, q.unit,
			flag)
	}
	return nil
}
