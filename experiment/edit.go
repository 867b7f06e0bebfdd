package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.org/materio/fault"
	"example.org/materio/internal/schema"
)

// Set applies settings of the form KEY=VALUE.
func (d Document) Set(settings ...string) (Document, error) {
	for _, setting := range settings {
		key, value, found := strings.Cut(setting, "=")
		if !found {
			return d, fault.Inputf("the setting %q has no value; write KEY=VALUE", setting)
		}
		var err error
		if d, err = d.With(strings.TrimSpace(key), ParseValue(strings.TrimSpace(value))); err != nil {
			return d, err
		}
	}
	return d, nil
}

// With returns a copy in which a dotted key has the given value, of a type that [ParseValue] returns; nil removes the
// key. A list item is addressed by its name or its index, as in electrode.source.drive.gain. Changing a shape, model or
// similar choice drops the file's keys that only the previous choice has.
func (d Document) With(key string, value any) (Document, error) {
	table, err := assign(d.table, key, value)
	if err != nil {
		return d, fault.Inputf("%s: cannot set %s: %w", d.name, key, err)
	}
	d.table = table.(map[string]any)
	switch value.(type) {
	case string, []any: // a number selects no variant, and sweeps set millions of them
		d.table = schema.Prune[Experiment](d.written, d.table)
	}
	return d, nil
}

// WithFirstDefaults returns the document as release 0.1 ran it, with the keys whose defaults have since changed.
func (d Document) WithFirstDefaults() (Document, error) {
	has := func(table, key string) bool {
		keys, _ := d.table[table].(map[string]any)
		return keys[key] != nil
	}
	var err error
	set := func(applies bool, key string, value any) {
		if applies && err == nil {
			d, err = d.With(key, value)
		}
	}
	isNetwork := d.table["system"] == nil || d.table["system"] == "network"
	set(isNetwork && d.table["stepping"] == nil, "stepping", "fixed")
	set(isNetwork && has("network", "seed"), "network.spread_seed", int64(d.Seed()))
	set(d.table["analysis"] != nil, "analysis.scale", "standard")
	set(d.table["task"] != nil && !has("readout", "method"), "readout.method", "ridge")
	return d, err
}

// alternativeKeys maps a key to its alternatives in the same table, which are removed when it is set.
var alternativeKeys = map[string][]string{
	"steps":              {"duration"},
	"duration":           {"steps"},
	"hold":               {"hold_time"},
	"hold_time":          {"hold"},
	"read_steps":         {"read_time"},
	"read_time":          {"read_steps"},
	"window":             {"window_time"},
	"window_time":        {"window"},
	"avalanche_bin":      {"avalanche_bin_time"},
	"avalanche_bin_time": {"avalanche_bin"},
	"degree":             {"side"},
	"side":               {"degree"},
	"wires":              {"at", "region"},
	"at":                 {"wires", "region"},
	"region":             {"wires", "at"},
	"preset":             networkSourceKeys,
	"wires_file":         networkSourceKeys,
	"junctions_file":     networkSourceKeys,
	"crossbar":           networkSourceKeys,
	"grid":               networkSourceKeys,
}

var networkSourceKeys = []string{
	"source", "wires", "degree", "side", "mean_length", "length_sd", "preset",
	"wires_file", "junctions_file", "first_wire", "crossbar", "row_resistance", "column_resistance", "grid", "diagonals",
}

// assign returns into with the key set. It copies only the tables and lists on the path to the key.
func assign(into any, key string, value any) (any, error) {
	switch into := into.(type) {
	case nil:
		return assign(map[string]any{}, key, value)
	case []any:
		return assignInList(into, key, value)
	case map[string]any:
		table := maps.Clone(into)
		head, rest, nested := strings.Cut(key, ".")
		var err error
		switch {
		case nested:
			table[head], err = assign(table[head], rest, value)
		case value == nil:
			delete(table, head)
		default:
			if _, replaced := table[head]; !replaced {
				for _, rival := range alternativeKeys[head] {
					delete(table, rival)
				}
			}
			table[head] = value
		}
		return table, err
	}
	return nil, fmt.Errorf("%v is a value, and has no key %q", into, key)
}

func assignInList(list []any, key string, value any) (any, error) {
	list = slices.Clone(list)
	names := make([]string, len(list))
	for i, item := range list {
		names[i] = itemName(list, i)
		for _, name := range []string{names[i], fmt.Sprint(i)} {
			var err error
			if key == name {
				list[i] = value
				return slices.DeleteFunc(list, func(item any) bool { return item == nil }), nil
			} else if rest, found := strings.CutPrefix(key, name+"."); found {
				list[i], err = assign(item, rest, value)
				return list, err
			}
		}
	}
	head, _, _ := strings.Cut(key, ".")
	if len(list) == 1 { // a resolved file holds even a single [task] in a list; its keys need no index
		var err error
		if list[0], err = assign(list[0], key, value); err == nil && !strings.Contains(key, ".") {
			return list, nil
		}
	}
	return nil, fmt.Errorf("no item is called %q; %s", head, fault.Suggest(head, names))
}

// itemName returns the name of a list item. An unnamed item is named after its kind, as its results are, unless another
// item has that name.
func itemName(list []any, i int) string {
	kindOf := func(item any) string {
		table, _ := item.(map[string]any)
		kind, _ := table["kind"].(string)
		return kind
	}
	name, kind := schema.ItemName(i, list[i]), kindOf(list[i])
	if name != fmt.Sprint(i) || kind == "" {
		return name
	}
	for j, other := range list {
		if j != i && (kindOf(other) == kind || schema.ItemName(j, other) == kind) {
			return name
		}
	}
	return kind
}
