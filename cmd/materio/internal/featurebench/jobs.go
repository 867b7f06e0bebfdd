//go:build unix

package main

import (
	"context"
	"math"
	"slices"

	"example.org/materio/cmd/materio/internal/export"
	"example.org/materio/cmd/materio/internal/search"
	"example.org/materio/cmd/materio/internal/sweep"
	"example.org/materio/cmd/materio/internal/training"
	"example.org/materio/cmd/materio/internal/twins"
	"example.org/materio/experiment"
	"example.org/materio/internal/param"
	"example.org/materio/internal/report"
	"example.org/materio/internal/table"
	"example.org/materio/material/adjoint"
	"example.org/materio/measure/criticality"
	"example.org/materio/measure/fit"
	"example.org/materio/measure/info"
	"example.org/materio/measure/recording"
	"example.org/materio/measure/task"
	"example.org/materio/measure/twin"
)

// job prepares its input, and returns the work to be timed.
type job func(ctx context.Context, file string, arguments []string) (work func())

// whole is a job with nothing to prepare.
func whole(work func(ctx context.Context, file string, arguments []string)) job {
	return func(ctx context.Context, file string, arguments []string) func() {
		return func() { work(ctx, file, arguments) }
	}
}

var jobs = map[string]job{
	"run": whole(func(ctx context.Context, file string, _ []string) {
		must(must(document(file).Resolve()).Run(ctx, experiment.RunOptions{}))
	}),
	"train": whole(func(ctx context.Context, file string, _ []string) {
		must(training.Run(ctx, document(file), training.Options{Out: "out", NoReport: true}))
	}),
	"read": whole(func(_ context.Context, file string, _ []string) { columns(file, "u", "s0") }),
	"report": whole(func(_ context.Context, folder string, _ []string) {
		check(report.Write(folder, must(report.Load(folder))))
	}),
	"export": whole(func(ctx context.Context, folder string, _ []string) {
		must(export.Formats()[0].Export(ctx, folder, "out", false))
	}),
	"sweep": whole(runSweep), "search": whole(runSearch), "live": whole(stepLive), "gradient": whole(differentiate),
	"info": estimate, "score": score, "fit": fitDevice, "twin": fitTwin, "avalanches": testAvalanches,
}

func document(file string) experiment.Document { return must(experiment.Read(file)) }

func columns(file string, names ...string) [][]float64 {
	source := must(table.Read(file))
	if names == nil {
		names = source.Names()
	}
	return must(source.Columns(names...))
}

func runSweep(ctx context.Context, file string, vary []string) {
	definition := sweep.Definition{Vary: vary, Seeds: 1, Sampling: sweep.LatinHypercube}
	prepared := must(sweep.Prepare("out", document(file), definition, sweep.Access{}))
	defer prepared.Release()
	check(sweep.Local(experiment.RunOptions{})(ctx, must(prepared.Ledger())))
}

func runSearch(ctx context.Context, file string, arguments []string) {
	settings := param.Defaults[search.Settings]()
	settings.Vary, settings.Rounds, settings.Candidates = arguments[:1], 2, number(arguments[1])
	must(search.Run(ctx, "out", document(file), settings,
		search.Options{Runner: sweep.Local(experiment.RunOptions{}), NoReport: true}))
}

func stepLive(ctx context.Context, file string, steps []string) {
	material := must(document(file).Open(ctx, 0))
	states := make([]float64, material.States())
	for k := range number(steps[0]) {
		check(material.Step([]float64{float64(k%7) / 7}, states))
	}
}

func differentiate(ctx context.Context, file string, steps []string) {
	design := must(must(document(file).Resolve()).Circuit())
	circuit := must(adjoint.New(design, adjoint.Options{}))
	in := circuit.Inputs()
	in.Durations = slices.Repeat([]float64{design.Dt}, number(steps[0]))
	in.Drive = [][]float64{make([]float64, len(in.Durations)*len(design.Electrodes))}
	for i := range in.Drive[0] {
		in.Drive[0][i] = math.Sin(float64(i))
	}
	run := must(circuit.Forward(ctx, in))
	must(run.Backward(ctx, adjoint.Signals{Current: run.Current}))
}

// estimate takes the estimator, and then the number of surrogates or "network".
func estimate(ctx context.Context, file string, arguments []string) func() {
	series, options := columns(file), info.DefaultOptions()
	options.Estimator, options.Seed = info.Estimator(arguments[0]), 1
	if arguments[1] == "network" {
		return func() { must(info.Network{Batch: info.Batch{Series: series}}.Infer(ctx, options)) }
	}
	options.Surrogates = number(arguments[1])
	return func() { must(info.TransferEntropy(ctx, series[0], series[1], options)) }
}

// score takes the name of the last column if that holds the trials.
func score(ctx context.Context, file string, trial []string) func() {
	source := must(table.Read(file))
	names := source.Names()
	roles := recording.Columns{Inputs: names[:1], States: names[1 : len(names)-len(trial)]}
	if len(trial) > 0 {
		roles.Trial = trial[0]
	}
	recorded := must(recording.Read(source, roles))
	return func() { must(task.DefaultMemory().Score(ctx, recorded, task.DefaultProtocol())) }
}

func fitDevice(ctx context.Context, file string, _ []string) func() {
	c := columns(file, "time", "voltage", "current")
	problem := fit.Problem{Recordings: []fit.Recording{{Name: file, Time: c[0], Voltage: c[1], Current: c[2]}}, Seed: 1}
	return func() { must(fit.Fit(ctx, problem)) }
}

func fitTwin(ctx context.Context, file string, iterations []string) func() {
	recorded, _, err := twins.Read(table.Layout{}, file)
	check(err)
	options := param.Defaults[twin.Options]()
	options.Iterations, options.Seed = number(iterations[0]), 1
	return func() { must(twin.Fit(ctx, recorded, options)) }
}

func testAvalanches(ctx context.Context, file string, _ []string) func() {
	c, automatic := columns(file, "time", "conductance"), criticality.Range{}
	return func() {
		trains := criticality.Detect(c[1], c[0][1]-c[0][0], param.Defaults[criticality.Thresholds]())
		pooled := must(criticality.Pool(trains, 0))
		must(criticality.Analyse(ctx, pooled.Avalanches, automatic, automatic, criticality.Options{Seed: 1}))
	}
}
