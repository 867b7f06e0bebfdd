package fit

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/material/device"
)

// Parameter is a free parameter with its bounds. If both are 0, the fit chooses them. If Low is positive, the parameter
// is searched on a logarithmic scale.
type Parameter struct {
	Key, Unit string
	Low, High float64
}

// Values returns every parameter of a model by its key.
func Values(model device.Model) map[string]float64 {
	values := map[string]float64{}
	for _, p := range device.Parameters(model) {
		values[p.Key] = p.Value
	}
	return values
}

// Parameters returns the named parameters of a model or of its circuit, for [Problem.Free].
func Parameters(model device.Model, keys ...string) (free []Parameter, err error) {
	for _, key := range keys {
		field, err := find(model, key)
		if err != nil {
			return nil, err
		}
		free = append(free, Parameter{Key: key, Unit: field.Unit})
	}
	return free, nil
}

// The places of the circuit's values after a model's own.
const (
	resistanceField = iota
	complianceField
	reverseComplianceField
	offsetField
	polarityField
)

func circuitFields() []device.Parameter {
	return []device.Parameter{
		resistanceField:        {Key: SeriesResistance, Unit: "Ω", Max: math.Inf(1)},
		complianceField:        {Key: Compliance, Unit: "A", Max: math.Inf(1)},
		reverseComplianceField: {Key: ReverseCompliance, Unit: "A", Max: math.Inf(1)},
		offsetField:            {Key: CurrentOffset, Unit: "A", Min: math.Inf(-1), Max: math.Inf(1)},
		polarityField:          {Key: Polarity, Value: 1, Min: -1, Max: 1, Discrete: true},
	}
}

func indexOf(fields []device.Parameter, key string) int {
	return slices.IndexFunc(fields, func(field device.Parameter) bool { return field.Key == key })
}

func keysOf(fields []device.Parameter) (keys []string) {
	for _, field := range fields {
		keys = append(keys, field.Key)
	}
	return keys
}

func find(model device.Model, key string) (device.Parameter, error) {
	field, err := device.Find(model, key)
	if i := indexOf(circuitFields(), key); err != nil && i >= 0 {
		return circuitFields()[i], nil
	}
	return field, err
}

// namedKeys returns the keys that the problem names, by what it does with them.
func (p Problem) namedKeys() map[string][]string {
	named := map[string][]string{"fix": slices.Sorted(maps.Keys(p.Fix)), "guess": slices.Sorted(maps.Keys(p.Guess)),
		"bound": slices.Sorted(maps.Keys(p.Bounds))}
	for _, free := range p.Free {
		named["free"] = append(named["free"], free.Key)
	}
	return named
}

// lacks returns an error if the problem names a key that the model does not have.
func (p Problem) lacks(model device.Model) error {
	named := p.namedKeys()
	for _, role := range slices.Sorted(maps.Keys(named)) {
		if _, err := Parameters(model, named[role]...); err != nil {
			return fault.Inputf("%s: %w", role, err)
		}
	}
	return nil
}

// models returns the models to try: the given one, or else the built-in ones that have every key that is named. Keys
// of the memdiode name that model, although others share some of them.
func (p Problem) models() (models []device.Model, err error) {
	if p.Model != nil {
		return []device.Model{p.Model}, cmp.Or(device.Check(p.Model), p.lacks(p.Model))
	}
	for _, name := range tried() {
		model, err := device.New(name)
		if err != nil {
			return nil, err
		}
		if p.lacks(model) == nil {
			models = append(models, model)
		}
	}
	memdiode := device.Default[device.Memdiode]()
	if err := p.lacks(memdiode); len(models) == 0 || err == nil && len(models) < len(tried()) {
		return []device.Model{memdiode}, err
	}
	return models, nil
}

// freeKeys returns the parameters to search, each with its given bounds. Without a list they are those that have a
// range which scales with the data, or else all whose guess sets a scale. v_read only says where a conductance is read.
func (p Problem) freeKeys(fields []device.Parameter, ranges []dataRange) (map[string]Parameter, error) {
	free := map[string]Parameter{}
	for _, given := range p.Free {
		if _, twice := free[given.Key]; twice {
			return nil, fault.Inputf("%s is freed twice; name it once", given.Key)
		}
		free[given.Key] = given
	}
	for _, field := range fields {
		_, bounded := p.Bounds[field.Key]
		_, guessed := p.Guess[field.Key]
		hasRange := slices.ContainsFunc(ranges, func(r dataRange) bool { return r.key == field.Key })
		if field.Value == absentValue(field.Key) && p.Model != nil { // a named model is fitted as it was published
			hasRange = false
		}
		hasScale := field.Value != 0 || !nonFinite(field.Max-field.Min)
		if p.Free == nil && field.Key != "v_read" && (bounded || guessed || hasRange || ranges == nil && hasScale) {
			free[field.Key] = Parameter{Key: field.Key}
		}
	}
	maps.DeleteFunc(free, func(key string, _ Parameter) bool {
		_, fixed := p.Fix[key]
		return fixed || fields[indexOf(fields, key)].Discrete
	})
	for _, key := range slices.Sorted(maps.Keys(p.Bounds)) {
		if _, isFree := free[key]; !isFree {
			return nil, fault.Inputf("bound names %s, which is not free; add it to the free parameters", key)
		}
		free[key] = Parameter{Key: key, Low: p.Bounds[key][0], High: p.Bounds[key][1]}
	}
	for _, field := range fields {
		_, bounded := p.Bounds[field.Key]
		if given := free[field.Key]; bounded || given.bounded() {
			if err := given.check(field); err != nil {
				return nil, err
			}
		}
	}
	return free, nil
}

func (p Parameter) bounded() bool { return p.Low != 0 || p.High != 0 }

func (p Parameter) check(field device.Parameter) error {
	if !(p.Low < p.High) || nonFinite(p.Low) || nonFinite(p.High) {
		return fault.Inputf("the bounds of %s are %g and %g; give it a finite low bound and a higher one",
			p.Key, p.Low, p.High)
	}
	if p.Low < field.Min || p.High > field.Max {
		return fault.Inputf("a bound of %s is outside its range; it must be at least %.6g and at most %.6g",
			p.Key, field.Min, field.Max)
	}
	return nil
}
