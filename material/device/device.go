// Package device holds the laws of two-terminal junctions, each applied to a whole slice of junctions at once.
//
// A [Model] is a struct of parameters. A [Bank] holds the states of many junctions of one law, whose parameters may
// differ. For a law of your own, type its [Equations], or implement [Model] on a pointer to a struct whose parameters
// have a key tag.
package device

import (
	"reflect"
	"strings"

	"example.org/materio/fault"
	"example.org/materio/internal/param"
)

// Model is a junction law together with values for its parameters.
type Model interface {
	// Law returns the equations, which must be the same for all values of the parameters.
	Law() Law
	// Junction returns the coefficients and initial states that the law needs for these parameters.
	Junction() Junction
	// Consistent returns an error if the parameters contradict each other. [Check] also checks their individual bounds.
	Consistent() error
}

// Law holds the equations of a model. Its functions read parameters only through [Junctions.Coefficient], since those
// may differ from one junction to the next. They treat each junction on its own, and may run on several threads at
// once.
type Law struct {
	Name string
	// States names the state variables. The first is the one that traces record.
	States []string
	// Polar says that the junction's direction matters.
	Polar bool
	// AnyStep says that Advance is accurate for a step of any length.
	AnyStep bool
	// Jumps says that the current jumps as a state changes. A network of such junctions has no useful gradient, and
	// need not converge as steps get shorter.
	Jumps bool
	// OnByState compares [Junction.OnLevel] with the magnitude of the first state instead of the conductance.
	OnByState bool
	// Conduct sets each Conductance, which must be positive, from the states.
	Conduct func(j *Junctions)
	// Advance advances the states by dt seconds, with each Voltage held constant.
	Advance func(j *Junctions, dt float64)
	// AdvanceTwice writes the states after one and after two steps of dt, and leaves the junctions' own as they are. It
	// spares a circuit finding the rates a second time, and may be nil.
	AdvanceTwice func(j *Junctions, dt float64, once, twice [][]float64)
	// AdvanceRounded is Advance with each jump of a rate at a threshold of the voltage spread over a fraction of that
	// threshold, which width gives for each junction. A circuit takes to it once its junctions chatter along such a
	// threshold. It is nil for a law without one.
	AdvanceRounded func(j *Junctions, dt float64, width []float64)
	// Current gives I and dI/dV, which must be positive, at each Voltage. It is nil for a linear law: I =
	// Conductance·Voltage.
	Current func(j *Junctions, current, slope []float64)
	// StepLimit returns an input error if Advance would take impractically long over a step of dt at the given voltage.
	// It may be nil.
	StepLimit func(model Model, voltage, dt float64) error
	// Citation is the publication that a report names for this law, if any.
	Citation string
	// Netlist is the law in SPICE. Without it, a circuit of these junctions cannot be exported.
	Netlist Netlist

	description *description // nil for a law that is written in Go
}

// Identity returns a comparable value that is equal for models whose junctions can share a bank.
func (l Law) Identity() any { return [...]any{l.Name, l.description} }

// Signature names the law, and for typed equations also its states, whose values fit only a law with the same ones.
func (l Law) Signature() string {
	if l.Name != EquationsName {
		return l.Name
	}
	return l.Name + ":" + strings.Join(l.States, ",")
}

// Netlist is the body of an ngspice subcircuit between the terminals p and n, whose parameters are the model's keys.
// Each state is the voltage of a 1 F capacitor, which a behavioural source charges at the state's rate of change.
// The global parameter fast is a rate, well above 1/dt, for changes that Advance makes instantly.
type Netlist struct {
	Lines  string
	States []NetlistState
	// Names gives the netlist's name for each parameter whose key it cannot use.
	Names map[string]string
}

// NetlistState is the node that holds a state, and its initial value as an expression of the parameters.
type NetlistState struct{ Node, Start string }

// Linear reports whether the current is proportional to the voltage at a fixed state.
func (l Law) Linear() bool { return l.Current == nil }

// Junction is what a law needs to know of one junction.
type Junction struct {
	Coefficients []float64 // the parameters, or numbers derived from them
	Start        []float64 // the initial value of each state
	OnLevel      float64   // the conductance from which the junction counts as on
}

// catalogue lists the built-in models. It holds their names so that listing them compiles no law.
var catalogue = []struct {
	name  string
	model Model
}{
	{"tunnelling", (*Tunnelling)(nil)}, {"binary", (*Binary)(nil)}, {"quantised", (*Quantised)(nil)},
	{"rate-balance", (*RateBalance)(nil)}, {"drift", (*Drift)(nil)}, {"memdiode", (*Memdiode)(nil)},
	{"dynamic-memdiode", (*DynamicMemdiode)(nil)}, {"yakopcic", (*Yakopcic)(nil)},
	{"stanford", (*Stanford)(nil)}, {"vteam", (*VTEAM)(nil)},
}

// Names lists the built-in models, the default first. [Equations] is not among them, as it has no law by itself.
func Names() []string {
	var names []string
	for _, entry := range catalogue {
		names = append(names, entry.name)
	}
	return names
}

// New returns a pointer to the named model's struct, holding its defaults.
func New(name string) (Model, error) {
	for _, entry := range catalogue {
		if entry.name == name {
			model := reflect.New(reflect.TypeOf(entry.model).Elem())
			param.SetDefaults(model.Elem())
			return model.Interface().(Model), nil
		}
	}
	return nil, fault.Inputf("model %q is not known; %s", name, fault.Suggest(name, Names()))
}

// Default returns a model of a given type holding its defaults, as in Default[Tunnelling]().
func Default[T any]() *T {
	model := param.Defaults[T]()
	return &model
}

// Check returns an input error if a parameter is outside its bounds or contradicts another.
func Check(model Model) error {
	if err := param.Check(model); err != nil {
		return err
	}
	return model.Consistent()
}

// WithDefaults returns a copy of a model in which the parameters that a struct literal leaves out have their defaults.
// A nil model stands for [Tunnelling].
func WithDefaults(model Model) Model {
	if model == nil {
		return Default[Tunnelling]()
	}
	given := reflect.ValueOf(model)
	if given.Kind() != reflect.Pointer || given.Elem().Kind() != reflect.Struct {
		return model
	}
	filled := reflect.New(given.Elem().Type())
	filled.Elem().Set(given.Elem())
	param.FillValue(filled.Elem())
	return filled.Interface().(Model)
}

// CheckStep returns an input error if a step of dt seconds at the given voltage exceeds the law's StepLimit.
func CheckStep(model Model, voltage, dt float64) error {
	if limit := model.Law().StepLimit; limit != nil {
		return limit(model, voltage, dt)
	}
	return nil
}

func needBelow(lowKey string, low float64, highKey string, high float64) error {
	if low < high {
		return nil
	}
	return fault.Inputf("%s is %g; it must be below %s, which is %g", lowKey, low, highKey, high)
}

func needAtMost(lowKey string, low float64, highKey string, high float64) error {
	if low <= high {
		return nil
	}
	return fault.Inputf("%s is %g; it must be at most %s, which is %g", lowKey, low, highKey, high)
}
