//go:build unix

// Command featurebench does one job through the Go packages and prints its CPU and wall seconds, for bench/features.py.
// Unlike the command line it stores no more than it must, and the reading of a recording is not timed.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) < 3 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: featurebench JOB FILE [ARGUMENT]...")
	}
	work := jobs[os.Args[1]](context.Background(), os.Args[2], os.Args[3:])
	cpu, began := cpuTime(), time.Now()
	work()
	fmt.Println((cpuTime() - cpu).Seconds(), time.Since(began).Seconds())
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func number(text string) int { return must(strconv.Atoi(text)) }
