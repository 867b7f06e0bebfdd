package sparse

import (
	"slices"

	"example.org/materio/internal/alloc"
	"example.org/materio/internal/pool"
	"example.org/materio/internal/simd/cholesky"
)

// Solver holds one numeric factorisation. It is not safe for concurrent use.
//
// Its arrays follow the plan's numbering, with the members of an ensemble interleaved: index = item·lanes + lane.
type Solver struct {
	*layout
	plan    *Plan
	lanes   int
	kernels cholesky.Kernels

	values   []float64
	cleared  []float64 // if not nil, zeros that become the values of the next factorisation
	factored []float64 // the conductances of the factorisation in values; see hasChanged
	changed  []bool    // of each segment: it is factorised again in this call
	streaks  []int     // of each segment: in how many calls in a row it has changed
	load     []float64 // what forward substitution left, for each node and then for each segment's border
	loaded   []bool    // of each segment: its load is not all zero

	workers *pool.Pool
	tasks   schedule
	latches []latch
	// The thread pool passes a job only its number, so these fields carry the other arguments.
	pass                             []task
	do                               func(*Solver, *task)
	job                              func(int)
	conductance, potential, injected []float64
}

// firstCacheValues fill a core's first cache. Clearing more than that takes time, unless the factor kernel does it
// among its products. So a lone segment takes turns between two arrays, if both fit in the second cache.
const firstCacheValues = 6000

// NewSolver returns a solver for 1 or [Lanes] members. Its results depend neither on threads (0 means every core) nor
// on earlier calls, and a member's results depend neither on its lane nor on the other members.
func (p *Plan) NewSolver(lanes, threads int) *Solver {
	s := &Solver{layout: p.single, plan: p, lanes: lanes, kernels: cholesky.ForTiles(), workers: pool.New(threads)}
	if lanes == Lanes {
		s.layout, s.kernels = p.ensemble(), cholesky.ForLanes()
	} else if s.cellSize == 1 {
		s.kernels = cholesky.ForNodes()
	}
	s.values, s.load = alloc.Aligned(s.cells*s.cellSize), alloc.Aligned(s.loads)
	if len(s.segments) == 1 && lanes == 1 && len(s.values) > firstCacheValues && len(s.values) <= minSegmentValues*3/2 {
		s.cleared = alloc.Aligned(len(s.values))
	}
	s.factored, s.streaks = make([]float64, len(s.slots)*lanes), make([]int, len(s.segments))
	s.changed, s.loaded = make([]bool, len(s.segments)), make([]bool, len(s.segments))
	s.tasks, s.job = s.schedule(pool.Threads(threads)), s.runTask
	s.latches = make([]latch, len(s.tasks.factor))
	return s
}

// run does the tasks of one pass. They start in order, so each may wait for earlier ones.
func (s *Solver) run(pass []task, do func(*Solver, *task)) {
	if len(pass) == 1 {
		do(s, &pass[0])
		return
	}
	for i := range pass {
		s.latches[i].close()
	}
	s.pass, s.do = pass, do
	s.workers.Run(len(pass), s.job)
}

func (s *Solver) runTask(i int) {
	defer s.latches[i].release() // even after a panic, so that no thread waits for ever
	for _, earlier := range s.pass[i].after {
		s.latches[earlier].wait()
	}
	s.do(s, &s.pass[i])
}

// Factor computes the Cholesky factorisation of the weighted Laplacian, given the positive conductance of each edge. It
// reuses the parts of the previous factor that no changed conductance affects.
func (s *Solver) Factor(conductance []float64) {
	s.conductance = conductance
	s.run(s.tasks.factor, (*Solver).factorTask)
}

func (s *Solver) factorTask(t *task) {
	first, end := t.segments.start, t.segments.end
	if t.stage != nil {
		if s.changed[first] {
			clear(cut(s.values, t.stage.cells, s.cellSize))
			s.factorStage(t.stage, nil)
		}
		return
	}
	for i := first; i < end; i++ {
		s.changed[i] = s.hasChanged(i)
	}
	var previous *stage // each segment's kernel clears the cells of the next
	for i := first; i < end && !t.onlyChecks; i++ {
		if !s.changed[i] {
			continue
		}
		work := &s.segments[i].whole
		if s.cleared != nil {
			s.values, s.cleared = s.cleared, s.values
			s.factorStage(work, s.cleared)
			return
		}
		if cells := cut(s.values, work.cells, s.cellSize); previous == nil {
			clear(cells)
		} else {
			s.factorStage(previous, cells)
		}
		previous = work
	}
	if previous != nil {
		s.factorStage(previous, nil)
	}
}

// hasChanged reports whether a segment must be factorised again, and remembers its conductances for the next call.
// That costs a pass over memory, so a segment that changes at every call remembers them only now and then.
func (s *Solver) hasChanged(i int) bool {
	const patience = 8
	part, streak := &s.segments[i], &s.streaks[i]
	conductance, factored := cut(s.conductance, part.edges, s.lanes), cut(s.factored, part.edges, s.lanes)
	remembers := func() bool { return *streak < patience || *streak%patience == 0 }
	if remembers() && !part.anyChild(s.changed) && slices.Equal(conductance, factored) {
		*streak = 0
		return false
	}
	if *streak++; remembers() {
		copy(factored, conductance)
	}
	return true
}

// factorStage does a stage whose cells are cleared, and clears upcoming.
func (s *Solver) factorStage(work *stage, upcoming []float64) {
	s.kernels.Scatter(s.values, cut(s.slots, work.edges, 1), cut(s.conductance, work.edges, s.lanes))
	for _, m := range work.merges {
		s.kernels.Merge(s.values, cut(s.targets, m.targets, 1), cut(s.values, m.cells, s.cellSize))
	}
	s.kernels.Factor(s.values, work.panels, s.targets, upcoming)
}

// Solve computes the potentials from the latest factorisation. It reads the held nodes' entries of potential, and
// writes all the others. injected is the external current into each node, of which only the free nodes' entries are
// read. It may be nil for no current, which is faster; so is current into only a few nodes of a large network.
func (s *Solver) Solve(potential, injected []float64) {
	s.potential, s.injected = potential[:s.plan.Graph.Nodes*s.lanes], injected
	if floating := s.potential[(s.plan.Free+s.plan.Held)*s.lanes:]; len(floating) > 0 {
		clear(floating)
	}
	if injected != nil {
		s.run(s.tasks.forward, (*Solver).forwardTask)
	} else if root := len(s.segments) - 1; s.loaded[root] {
		clear(s.load)
		clear(s.loaded)
	}
	s.run(s.tasks.backward, (*Solver).backwardTask)
}

// forwardTask does forward substitution. As in the factorisation, a segment sums what it passes to later rows apart,
// and its parent adds that in.
func (s *Solver) forwardTask(t *task) {
	for i := t.segments.start; i < t.segments.end; i++ {
		part := &s.segments[i]
		own := cut(s.load, part.columns, s.rowSize)
		copy(own, cut(s.injected, part.columns, s.rowSize))
		s.loaded[i] = part.anyChild(s.loaded) || slices.ContainsFunc(own, func(x float64) bool { return x != 0 })
		if !s.loaded[i] {
			continue
		}
		clear(cut(s.load, part.borderLoad, 1))
		for _, c := range part.children {
			if s.loaded[c] {
				s.addBorderLoad(&s.segments[c])
			}
		}
		s.kernels.Forward(cut(s.values, part.cells, s.cellSize), cut(s.loadRows, part.rows, 1),
			cut(s.heights, part.columns, 1), s.load)
	}
}

func (s *Solver) addBorderLoad(child *segment) {
	from := cut(s.load, child.borderLoad, 1)
	for i, row := range child.parentRows {
		for k, current := range from[i*s.rowSize:][:s.rowSize] {
			s.load[int(row)+k] += current
		}
	}
}

func (s *Solver) backwardTask(t *task) {
	for i := t.segments.end - 1; i >= t.segments.start; i-- {
		part := &s.segments[i]
		s.kernels.Backward(cut(s.values, part.cells, s.cellSize), cut(s.rows, part.rows, 1),
			cut(s.heights, part.columns, 1), s.load, s.potential)
	}
}

// FactorSolve calls Factor and then Solve.
func (s *Solver) FactorSolve(conductance, potential, injected []float64) {
	s.Factor(conductance)
	s.Solve(potential, injected)
}

// Factors returns the latest factorisation, a copy of which [Solver.SolveWith] can use later. The caller must not
// change it.
func (s *Solver) Factors() []float64 { return s.values }

// SolveWith is [Solver.Solve] with an aligned copy of an earlier factorisation.
func (s *Solver) SolveWith(factors, potential, injected []float64) {
	latest := s.values
	s.values = factors[:len(latest)]
	s.Solve(potential, injected)
	s.values = latest
}
