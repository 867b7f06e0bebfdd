package device

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"example.org/materio/fault"
	"example.org/materio/internal/param"
)

// Parameter is one number of a model, whether that is a struct of parameters or [Equations].
type Parameter struct {
	Key, Unit string
	Value     float64
	Min, Max  float64 // the least and greatest values allowed, which may be infinite
	Discrete  bool    // it takes whole values only, as a polarity does, so it has no spread and no derivative
	field     []int
}

// Parameters lists the parameters of a model.
func Parameters(model Model) []Parameter {
	if typed, is := model.(*Equations); is {
		return typed.parameters()
	}
	value := reflect.Indirect(reflect.ValueOf(model))
	if value.Kind() != reflect.Struct {
		return nil
	}
	list := slices.Clone(declaredParameters(value.Type()))
	for i := range list {
		list[i].Value = list[i].in(value)
	}
	return list
}

// in reads the parameter from a model's struct.
func (p *Parameter) in(model reflect.Value) float64 {
	field := model.FieldByIndex(p.field)
	if p.Discrete {
		return float64(field.Int())
	}
	return field.Float()
}

var declaredParameters = param.Memoised(func(model reflect.Type) (list []Parameter) {
	for _, field := range param.Fields(model) {
		if kind := field.Type.Kind(); kind == reflect.Float64 || kind == reflect.Int {
			list = append(list, Parameter{Key: field.Key, Unit: field.Tag.Get("unit"), Discrete: kind == reflect.Int,
				Min: bound(field, "min", "above", math.Inf(-1)), Max: bound(field, "max", "below", math.Inf(1)),
				field: field.Index})
		}
	}
	return list
})

// bound returns the last value that a field may take on the way to an infinity.
func bound(field param.Field, inclusive, exclusive string, infinity float64) float64 {
	if value, declared := field.Bound(inclusive); declared {
		return value
	}
	if value, declared := field.Bound(exclusive); declared {
		return math.Nextafter(value, -infinity)
	}
	return infinity
}

// Find returns the parameter of a model that has the given key, or an input error that suggests one.
func Find(model Model, key string) (Parameter, error) {
	parameters := Parameters(model)
	keys := keysOf(parameters)
	if i := slices.Index(keys, key); i >= 0 {
		return parameters[i], nil
	}
	return Parameter{}, fault.Inputf("model %s has no parameter %q; %s",
		model.Law().Name, key, fault.Suggest(key, keys))
}

// FileKey returns the dotted key that holds a model's parameter within the junction's table of an experiment file.
func FileKey(model Model, key string) string {
	if _, typed := model.(*Equations); !typed {
		return key
	} else if strings.HasSuffix(key, startSuffix) {
		return "state." + key
	}
	return "parameters." + key
}

// Set changes this parameter in a model of the same law as the one that it was found in. [Check] tests the result.
func (p Parameter) Set(model Model, value float64) {
	if typed, is := model.(*Equations); is {
		typed.set(p.Key, value)
	} else if field := reflect.ValueOf(model).Elem().FieldByIndex(p.field); p.Discrete {
		field.SetInt(int64(value))
	} else {
		field.SetFloat(value)
	}
}

// Clone returns a copy of a model whose parameters can be set without changing the original's.
func Clone(model Model) Model {
	original := reflect.Indirect(reflect.ValueOf(model))
	clone := reflect.New(original.Type())
	clone.Elem().Set(original)
	if typed, is := clone.Interface().(*Equations); is {
		typed.Parameters, typed.States = maps.Clone(typed.Parameters), maps.Clone(typed.States)
	}
	return clone.Interface().(Model)
}

func keysOf(parameters []Parameter) []string {
	keys := make([]string, len(parameters))
	for i, p := range parameters {
		keys[i] = p.Key
	}
	return keys
}

// valuesOf returns the values of the parameters that a description names. A model that borrows a law may have others,
// and one that it lacks is NaN.
func valuesOf(model Model, keys []string) []float64 {
	values, fields := make([]float64, len(keys)), reflect.Indirect(reflect.ValueOf(model))
	if typed, is := model.(*Equations); is {
		for i, key := range keys {
			values[i] = typed.value(key)
		}
		return values
	}
	var parameters []Parameter
	if fields.Kind() == reflect.Struct {
		parameters = declaredParameters(fields.Type()) // without a copy, as this runs for each junction of a spread
	}
	for i, key := range keys {
		k := i
		if k >= len(parameters) || parameters[k].Key != key {
			k = slices.Index(keysOf(parameters), key)
		}
		if values[i] = math.NaN(); k >= 0 {
			values[i] = parameters[k].in(fields)
		}
	}
	return values
}
