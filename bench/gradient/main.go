//go:build unix

// Command gradient times the adjoint on one core, for bench/gradients.py. Its arguments are an experiment file, the
// steps and the members. It prints the CPU seconds for each step and member of a plain run with fixed steps, and of a
// value with its gradient.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"example.org/materio/experiment"
	"example.org/materio/material/adjoint"
	"example.org/materio/material/circuit"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// least returns the shortest CPU time of each job, in seconds. They take turns, so that a busy spell slows both.
func least(jobs ...func()) []float64 {
	best := slices.Repeat([]float64{math.Inf(1)}, len(jobs))
	for range 12 {
		for k, do := range jobs {
			began := cpuTime()
			do()
			best[k] = min(best[k], (cpuTime() - began).Seconds())
		}
	}
	return best
}

func main() {
	steps, members := must(strconv.Atoi(os.Args[2])), must(strconv.Atoi(os.Args[3]))
	design := must(must(must(experiment.Read(os.Args[1])).Resolve()).Circuit())
	design.Stepping, design.Threads = circuit.Fixed, 1
	c := must(adjoint.New(design, adjoint.Options{}))
	in := c.Inputs()
	in.Durations = slices.Repeat([]float64{design.Dt}, steps)
	for member := range members {
		drive := make([]float64, steps*len(design.Electrodes))
		for i := range drive {
			drive[i] = 2 + math.Sin(float64(i)/20+float64(member))
		}
		in.Drive = append(in.Drive, drive)
	}
	analysis := must(circuit.Analyse(design))
	plain := func() {
		step := func(member int, c *circuit.Circuit) error {
			size := len(in.Drive[member])
			return c.Step(circuit.Block{Drive: in.Drive[member], Voltage: make([]float64, size),
				Current: make([]float64, size)})
		}
		if members == 1 {
			must(0, step(0, must(analysis.New(design))))
		} else {
			must(0, cmp.Or(analysis.Together(slices.Repeat([]circuit.Design{design}, members), step)...))
		}
	}
	gradient := func() {
		run := must(c.Forward(context.Background(), in))
		must(run.Backward(context.Background(), adjoint.Signals{Current: run.Current}))
	}
	seconds := least(plain, gradient)
	fmt.Println(seconds[0]/float64(steps*members), seconds[1]/float64(steps*members))
}
