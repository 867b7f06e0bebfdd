package sweep

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"example.org/materio/experiment"
	"example.org/materio/fault"
	"example.org/materio/random"
)

// MaxPoints bounds a sweep.
const MaxPoints = 10_000_000

const seedKey = "seed"

// The ways to draw from intervals.
const (
	LatinHypercube = "lhs"
	Random         = "random"
)

// Definition specifies the points of a sweep. A point is one combination of the varied values and a seed.
type Definition struct {
	Vary      []string `json:"vary,omitempty"` // as ParseVariation reads them
	Samples   int      `json:"samples,omitempty"`
	Sampling  string   `json:"sampling,omitempty"`
	Listed    *Axis    `json:"listed,omitempty"` // points given one by one, in place of samples
	Seeds     int      `json:"seeds"`
	SkipSeeds int      `json:"skip_seeds,omitempty"` // the seeds count up from the experiment's plus this
	Traces    bool     `json:"traces,omitempty"`
}

// Axis is one key, or several that change together: at index i, Keys[k] has the value Values[k][i].
type Axis struct {
	Keys    []string   `json:"keys"`
	Values  [][]string `json:"values"`
	log     []bool
	sampled bool
}

func (a *Axis) size() int { return len(a.Values[0]) }

// grid is every combination of its axes, the last varying fastest.
type grid struct {
	axes   []Axis
	keys   []string // the varied keys as given, and then the seed
	points int

	firstDefaults bool // the points take the defaults of release 0.1
}

func newGrid(d Definition, document experiment.Document, seed uint64) (*grid, error) {
	if samplings := []string{LatinHypercube, Random}; d.Samples > 0 && !slices.Contains(samplings, d.Sampling) {
		return nil, fault.Inputf("--sampling is %q; %s", d.Sampling, fault.Suggest(d.Sampling, samplings))
	}
	g := &grid{}
	if d.Listed != nil {
		g.axes, g.keys = []Axis{{Keys: d.Listed.Keys, Values: d.Listed.Values, log: make([]bool, len(d.Listed.Keys)),
			sampled: true}}, slices.Clone(d.Listed.Keys)
	}
	for _, text := range d.Vary {
		v, err := ParseVariation(text, document)
		if err == nil {
			err = g.add(v, d, seed)
		}
		if err != nil {
			return nil, err
		}
	}
	if d.Samples > 0 && g.sampledAxis() < 0 {
		return nil, fault.Inputf("--samples has no interval to draw from; write one as --vary KEY=LOW:HIGH")
	}
	if err := g.addSeeds(d, seed); err != nil {
		return nil, err
	}
	points := 1.0
	for _, axis := range g.axes {
		points *= float64(axis.size())
	}
	if g.points = int(points); points > MaxPoints {
		return nil, fault.Inputf("the sweep has %.0f points, past the limit of %d; vary less, or use --samples",
			points, MaxPoints)
	}
	return g, nil
}

func (g *grid) sampledAxis() int {
	return slices.IndexFunc(g.axes, func(a Axis) bool { return a.sampled })
}

func (g *grid) add(v Variation, d Definition, seed uint64) error {
	if slices.Contains(g.keys, v.Key) {
		return fault.Inputf("%s is varied twice; give all its values in one --vary", v.Key)
	}
	g.keys = append(g.keys, v.Key)
	if v.Values != nil {
		g.axes = append(g.axes, Axis{Keys: []string{v.Key}, Values: [][]string{v.Values}, log: []bool{v.Log}})
		return nil
	}
	if d.Samples < 1 || d.Samples > MaxPoints {
		return fault.Inputf("%s is varied over an interval; "+
			"give --samples from 1 to %d, or a count as in LOW:HIGH:COUNT", v.Key, MaxPoints)
	}
	values := make([]string, d.Samples)
	for i, u := range Fractions(d.Samples, d.Sampling != Random, random.Stream(seed, "sweep/"+v.Key)) {
		values[i] = v.Draw(u)
	}
	if g.sampledAxis() < 0 {
		g.axes = append(g.axes, Axis{sampled: true})
	}
	axis := &g.axes[g.sampledAxis()]
	axis.Keys, axis.Values, axis.log = append(axis.Keys, v.Key), append(axis.Values, values), append(axis.log, v.Log)
	return nil
}

// Fractions draws n numbers from [0, 1). If stratified, exactly one falls in each of n equal subintervals, in random
// order. That is one column of a Latin hypercube sample (McKay, Beckman and Conover, Technometrics, 1979).
func Fractions(n int, stratified bool, stream *rand.Rand) []float64 {
	fractions := make([]float64, n)
	for i, stratum := range stream.Perm(n) {
		if fractions[i] = stream.Float64(); stratified {
			fractions[i] = min((float64(stratum)+fractions[i])/float64(n), 1-0x1p-53)
		}
	}
	return fractions
}

func (g *grid) addSeeds(d Definition, seed uint64) error {
	if d.Seeds < 1 || d.Seeds > MaxPoints {
		return fault.Inputf("--seeds is %d; give 1 to %d", d.Seeds, MaxPoints)
	}
	if i := slices.Index(g.keys, seedKey); i >= 0 {
		if g.keys = append(slices.Delete(g.keys, i, i+1), seedKey); d.Seeds > 1 {
			return fault.Inputf("--seeds and --vary seed are both given; keep one")
		}
		return nil
	}
	seeds := make([]string, d.Seeds)
	for i := range seeds {
		seeds[i] = fmt.Sprint(seed + uint64(d.SkipSeeds+i))
	}
	return g.add(Variation{Key: seedKey, Values: seeds}, d, seed)
}

// indices returns a point's index on each axis.
func (g *grid) indices(point int) []int {
	places := make([]int, len(g.axes))
	for a := len(g.axes) - 1; a >= 0; a-- {
		point, places[a] = point/g.axes[a].size(), point%g.axes[a].size()
	}
	return places
}

// stride returns the difference in point number between neighbours along an axis.
func (g *grid) stride(axis int) int {
	stride := 1
	for _, later := range g.axes[axis+1:] {
		stride *= later.size()
	}
	return stride
}

// find gives the axis of a key, and its index among that axis's keys.
func (g *grid) find(key string) (axis, index int) {
	axis = slices.IndexFunc(g.axes, func(a Axis) bool { return slices.Contains(a.Keys, key) })
	return axis, slices.Index(g.axes[axis].Keys, key)
}

// values returns a point's value for each of g.keys.
func (g *grid) values(point int) []string {
	places, values := g.indices(point), make([]string, len(g.keys))
	for i, key := range g.keys {
		axis, index := g.find(key)
		values[i] = g.axes[axis].Values[index][places[axis]]
	}
	return values
}

// resolve gives the experiment of a point.
func (g *grid) resolve(document experiment.Document, point int) (*experiment.Experiment, error) {
	var err error
	for i, value := range g.values(point) {
		if document, err = document.With(g.keys[i], experiment.ParseValue(value)); err != nil {
			return nil, err
		}
	}
	if g.firstDefaults {
		if document, err = document.WithFirstDefaults(); err != nil {
			return nil, err
		}
	}
	return document.Resolve()
}
