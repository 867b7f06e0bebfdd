package sparse

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// task is what a thread does without waiting: a subtree of segments, one segment, or a stage of a shared one.
type task struct {
	segments   span
	stage      *stage // if not nil, the only part of the segment that it does
	onlyChecks bool   // it only finds out whether a shared segment has changed
	after      []int  // the tasks that must be finished first
	cost       int64  // estimated, in processor cycles
}

// schedule holds the tasks of each pass over the factor, in the order in which threads take them.
type schedule struct{ factor, forward, backward []task }

const (
	// A subtree is one task, which keeps it in one core's cache, if it is at most this part of a thread's share.
	tasksPerThread = 12
	// minSharedCost is the least work in a segment that is worth sharing among threads: some tens of microseconds.
	minSharedCost = 200_000
)

// updateCost estimates the cycles in which a column updates those of its first rows; it has so many below the diagonal.
func updateCost(below, first int) int64 { return 5 * trapezoid(below, first) }

// The cycles to find a column's pivots, and to pass once over a cell that is not in the cache.
const pivotCost, cellCost = 150, 10

func (l *layout) factorCost(s *segment) (cost int64) {
	for _, height := range cut(l.heights, s.columns, 1) {
		cost += pivotCost + 2*cellCost*int64(height) + updateCost(int(height)-1, int(height)-1)
	}
	return cost + 2*cellCost*int64(s.boundary.len())
}

// schedule cuts the work into tasks for so many threads. How it is cut changes no sum's order.
func (l *layout) schedule(threads int) schedule {
	if threads == 1 || len(l.segments) == 1 {
		all := []task{{segments: span{0, len(l.segments)}}}
		return schedule{all, all, all}
	}
	jobs := l.subtrees(threads)
	var (
		factor []task
		total  int64
	)
	for _, job := range jobs {
		total += job.cost
	}
	// A shared segment takes longer in all, so it must be a sizeable part of a thread's work.
	leastShared := max(minSharedCost, total/int64(2*tasksPerThread*threads))

	ends := make([][]int, len(jobs)) // of each job, the factor tasks that finish it
	for i, job := range jobs {
		job.after = nil
		for _, child := range jobs[i].after {
			job.after = append(job.after, ends[child]...)
		}
		if job.segments.len() == 1 && job.cost >= leastShared && l.cellSize == tileSize {
			factor, ends[i] = l.share(factor, job)
		} else {
			factor, ends[i] = append(factor, job), []int{len(factor)}
		}
	}
	backward := make([]task, len(jobs))
	for i := range jobs {
		job, mirror := &jobs[i], func(i int) int { return len(jobs) - 1 - i }
		job.cost = cellCost * int64(l.segments[job.segments.end-1].rows.end-l.segments[job.segments.start].rows.start)
		backward[mirror(i)] = task{segments: job.segments, cost: job.cost}
		for _, child := range job.after {
			backward[mirror(child)].after = []int{mirror(i)}
		}
	}
	return schedule{byUrgency(factor), byUrgency(jobs), byUrgency(backward)}
}

// subtrees returns a task for each small subtree and for each segment above those, children first.
func (l *layout) subtrees(threads int) (jobs []task) {
	n := len(l.segments)
	subtree, first := make([]int64, n), identity(int32(n))
	for i := range l.segments {
		subtree[i] = l.factorCost(&l.segments[i])
		for _, child := range l.segments[i].children {
			subtree[i], first[i] = subtree[i]+subtree[child], min(first[i], first[child])
		}
	}
	var add func(i int) int
	add = func(i int) int {
		job := task{segments: span{int(first[i]), i + 1}, cost: subtree[i]}
		if subtree[i] > subtree[n-1]/int64(tasksPerThread*threads) {
			job = task{segments: span{i, i + 1}, cost: l.factorCost(&l.segments[i])}
			for _, child := range l.segments[i].children {
				job.after = append(job.after, add(child))
			}
		}
		jobs = append(jobs, job)
		return len(jobs) - 1
	}
	add(n - 1)
	return jobs
}

// byUrgency sorts tasks, each of which follows those that it waits for, by the longest chain of work that starts with
// each (Hu, Operations Research 9, 1961). They then still follow those.
func byUrgency(tasks []task) []task {
	ahead := make([]int64, len(tasks))
	for i, t := range slices.Backward(tasks) {
		ahead[i] += t.cost
		for _, earlier := range t.after {
			ahead[earlier] = max(ahead[earlier], ahead[i])
		}
	}
	order := identity(int32(len(tasks)))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(ahead[b], ahead[a]) })
	sorted, place := make([]task, len(tasks)), inverse(order)
	for i, t := range tasks {
		t.after = slices.Clone(t.after)
		for k, earlier := range t.after {
			t.after[k] = int(place[earlier])
		}
		sorted[place[i]] = t
	}
	return sorted
}

// latch tells the threads that wait for a task that it is finished.
type latch struct {
	open     atomic.Bool
	sleepers sync.WaitGroup
}

func (l *latch) close() {
	l.open.Store(false)
	l.sleepers.Add(1)
}

func (l *latch) release() {
	l.open.Store(true)
	l.sleepers.Done()
}

// wait spins for some tens of microseconds before it sleeps, since waking a thread takes longer than most stages do.
func (l *latch) wait() {
	const spins = 100_000
	for range spins {
		if l.open.Load() {
			return
		}
	}
	l.sleepers.Wait()
}
