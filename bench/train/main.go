// Command train does one job on one thread and prints its result, and its least and its first time in seconds, for
// bench/readout.py.
//
//	train ridge|fixed|logistic|score|bare STATES.npy SERIES.npy [DELAYS]
//	train memory UNITS ROWS DELAYS
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/table"
	"example.org/materio/material/esn"
	"example.org/materio/measure/readout"
	"example.org/materio/measure/task"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func load(path string) task.Rows {
	t := must(table.Read(path))
	return task.Columns(must(t.Columns(t.Names()...))...)
}

func number(argument int) int { return must(strconv.Atoi(os.Args[argument])) }

// prepare reads the data, and returns the work to be timed.
func prepare(ctx context.Context, job string) func() float64 {
	memory, protocol := task.DefaultMemory(), task.DefaultProtocol()
	protocol.Threads = 1
	if job == "memory" {
		settings := esn.DefaultRandom()
		settings.Units, memory.Rows, memory.Delays = number(2), number(3), number(4)
		return func() float64 {
			return must(task.Run(ctx, memory, must(esn.NewRandom(settings, 1, 1)), protocol)).Score
		}
	}
	states, series := load(os.Args[2]), load(os.Args[3])
	switch job {
	case "bare": // only what ReservoirPy does
		protocol.Readout.Strength, protocol.Omit, protocol.Metric = new(1e-12), task.OmitBaselines, task.Correlation
		fallthrough
	case "score":
		memory.Delays = number(4)
		return func() float64 {
			return must(memory.Score(ctx, task.Recording{Inputs: series, States: states}, protocol)).Score
		}
	case "logistic":
		narrow, labels := readout.RowsOf[float32]{Width: states.Width}, []int(nil)
		for _, x := range states.Values {
			narrow.Values = append(narrow.Values, float32(x))
		}
		for _, label := range series.Values {
			labels = append(labels, int(label))
		}
		settings := readout.Logistic{Strength: 1e-5, Iterations: 20, Plain: true}
		return func() float64 {
			return floats.Norm(
				must(readout.FitLogistic(ctx, settings, narrow, labels, slices.Max(labels)+1, 1)).Weights, 2)
		}
	case "fixed":
		protocol.Readout.Strength = new(1e-8)
	}
	return func() float64 {
		return floats.Norm(must(readout.Fit(ctx, protocol.Readout, states, series, 1)).Weights, 2)
	}
}

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: see the package comment")
	}
	work, result, times := prepare(context.Background(), os.Args[1]), 0.0, []float64(nil)
	for len(times) < 2 || len(times) < 20 && floats.Sum(times) < 2 {
		began := time.Now()
		result = work()
		times = append(times, time.Since(began).Seconds())
	}
	fmt.Println(result, slices.Min(times), times[0])
}
