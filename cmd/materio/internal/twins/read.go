// Package twins is the logic of `materio twin`: it reads a recording, and writes the twin's files and its report.
package twins

import (
	"regexp"
	"slices"
	"strings"

	"example.org/materio/fault"
	"example.org/materio/internal/table"
	"example.org/materio/measure/twin"
)

// namings are the ways in which a header can name an electrode and a quantity. A table is read in the first that it
// uses, so that a column such as "compliance current" beside pad_current is not taken for an electrode.
var namings = []*regexp.Regexp{
	regexp.MustCompile(`(?i)^(?P<name>.+)_(?P<quantity>v|voltage|i|current)$`),
	regexp.MustCompile(`(?i)^(?P<name>.+)[ .:-](?P<quantity>v|voltage|i|current)$`),
	regexp.MustCompile(`(?i)^(?P<quantity>v|voltage|i|current)(?:[ _.:-](?P<name>.+)|(?P<name>\d+))$`),
}

// Read finds the columns NAME_voltage and NAME_current, or NAME_V and NAME_I, of each electrode.
func Read(layout table.Layout, path string) (r twin.Recording, notes []string, err error) {
	t, err := layout.Read(path)
	if err != nil {
		return r, nil, err
	}
	type column struct {
		name      string
		electrode int
		isCurrent bool
	}
	var columns []column
	var names, unused []string
	naming := namings[max(0, slices.IndexFunc(namings, func(naming *regexp.Regexp) bool {
		return slices.ContainsFunc(t.Names(), naming.MatchString)
	}))]
	for _, name := range t.Names() {
		if !naming.MatchString(name) {
			if name != t.Listed(t.TimeName()) && name != "run_row" {
				unused = append(unused, name)
			}
			continue
		}
		electrode, quantity := naming.ReplaceAllString(name, "$name"), naming.ReplaceAllString(name, "$quantity")
		known := slices.IndexFunc(r.Electrodes, func(e twin.Electrode) bool { return e.Name == electrode })
		c := column{name, known, !strings.EqualFold(quantity[:1], "v")}
		if c.electrode < 0 {
			c.electrode, r.Electrodes = len(r.Electrodes), append(r.Electrodes, twin.Electrode{Name: electrode})
		}
		for _, other := range columns {
			if other.electrode == c.electrode && other.isCurrent == c.isCurrent {
				return r, nil, fault.Inputf("%s has both %s and %s; keep one", path, other.name, name)
			}
		}
		columns, names = append(columns, c), append(names, name)
	}
	if columns == nil {
		return r, nil, fault.Inputf("%s has no columns NAME_voltage and NAME_current, or NAME_V and NAME_I; "+
			"name a pair for each electrode, in the file or with --names", path)
	}
	values, err := t.WithGaps(names...)
	if err != nil {
		return r, nil, err
	}
	for i, c := range columns {
		if e := &r.Electrodes[c.electrode]; c.isCurrent {
			e.Current = values[i]
		} else {
			e.Voltage = values[i]
		}
	}
	if r.Time, err = t.Time(); err == nil && r.Time == nil {
		err = fault.Inputf("%s has no time column; name it with --time, or give --step SECONDS", path)
	}
	if unused != nil {
		notes = append(notes, "These columns are not used: "+strings.Join(unused, ", ")+".")
	}
	if len(t.Starts()) > 1 {
		notes = append(notes, "The files are taken as one unbroken recording.")
	}
	return r, notes, err
}
