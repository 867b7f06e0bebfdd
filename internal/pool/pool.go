// Package pool runs jobs on several threads. Every parallel loop of materio starts its goroutines here.
package pool

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Threads returns the number of threads to use: asked if it is positive, and otherwise one for each core.
func Threads(asked int) int {
	if asked > 0 {
		return asked
	}
	return runtime.GOMAXPROCS(0)
}

// Pool is a thread pool for hot loops: running jobs allocates nothing. It leaves no goroutine running between calls,
// and is not safe for concurrent use.
type Pool struct {
	threads, jobs int
	do            func(job int)
	next          atomic.Int64
	crash         atomic.Pointer[Crash] // the first of the present run
	helpers       sync.WaitGroup
	help          func() // made once, since a new closure is an allocation
}

// New returns a pool of the given number of threads; 0 means one for each core.
func New(threads int) *Pool {
	p := &Pool{threads: Threads(threads)}
	p.help = func() {
		debug.SetPanicOnFault(true) // as in Catch
		p.work()
		p.helpers.Done()
	}
	return p
}

// Run calls do for jobs 0 to jobs-1, started in that order, and returns when all have ended. If a job panics on
// any thread, no more are started, and Run panics on the caller's, where [Catch] can make that an error.
func (p *Pool) Run(jobs int, do func(job int)) {
	helpers := min(p.threads, jobs) - 1
	if helpers <= 0 {
		for job := range jobs {
			do(job)
		}
		return
	}
	p.jobs, p.do = jobs, do
	p.next.Store(0)
	p.helpers.Add(helpers)
	for range helpers {
		go p.help()
	}
	p.work()
	p.helpers.Wait()
	if crash := p.crash.Load(); crash != nil {
		p.crash.Store(nil)
		panic(crash)
	}
}

func (p *Pool) work() {
	defer func() {
		if value := recover(); value != nil {
			p.next.Store(int64(p.jobs))
			p.crash.CompareAndSwap(nil, crashOf(value))
		}
	}()
	for job := int(p.next.Add(1)) - 1; job < p.jobs; job = int(p.next.Add(1)) - 1 {
		p.do(job)
	}
}
