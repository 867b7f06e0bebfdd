package dense

import (
	"context"
	"unsafe"

	"example.org/materio/parallel"
)

// The right operand is packed into panels one tile wide, so that the kernel reads it sequentially. The left operand is
// read in place. The sum over the inner index is split into slabs of fixed depth, so its rounding depends on nothing
// else.
const (
	slabBytes   = 1024      // of one column of a slab: two panels of this depth fit the L1 cache
	packedBytes = 512 << 10 // packed by each thread between two synchronisations
	bandRows    = 192       // result rows per job (halved if threaded); a multiple of every panel width
	packRows    = 8         // rows packed side by side, few enough for the hardware to prefetch
	widestPanel = 48
	tallestTile = 8
	threadWork  = 1 << 21 // multiplications that justify one more thread
)

// Mul sets c = a·b. The result must not overlap a or b.
func Mul[T Float](threads int, c, a, b Matrix[T]) {
	for i := range c.Rows {
		clear(c.Row(i))
	}
	AddMul(threads, c, 1, a, b)
}

// AddMul adds scale·a·b to c. A row of the result does not depend on the other rows of a.
func AddMul[T Float](threads int, c Matrix[T], scale T, a, b Matrix[T]) {
	require(c.Rows == a.Rows && c.Columns == b.Columns && a.Columns == b.Rows)
	product[T]{c: c, a: a, b: b, scale: scale}.run(threads)
}

// AddUpperMul is [AddMul] for a square a that has zeros below its diagonal, most of which it skips.
func AddUpperMul[T Float](threads int, c Matrix[T], scale T, a, b Matrix[T]) {
	require(c.Rows == a.Rows && c.Columns == b.Columns && a.Columns == b.Rows && a.Rows == a.Columns)
	product[T]{c: c, a: a, b: b, scale: scale, upper: true}.run(threads)
}

// AddGram adds scale·(x − origin)ᵀ(x − origin) to the upper triangle of g, and leaves the lower triangle undefined.
// origin is subtracted from each row of x, and may be nil.
func AddGram[T Float](threads int, g Matrix[T], scale T, x Matrix[T], origin []T) {
	AddGramBeside(threads, g, scale, x, origin, Of[T](x.Rows, 0, nil))
}

// AddGramBeside is [AddGram] on a wider g, whose further columns gain scale·(x − origin)ᵀy in the same pass over x.
func AddGramBeside[T Float](threads int, g Matrix[T], scale T, x Matrix[T], origin []T, y Matrix[T]) {
	require(g.Rows == x.Columns && g.Columns == x.Columns+y.Columns && x.Rows == y.Rows &&
		(origin == nil || len(origin) == x.Columns))
	product[T]{c: g, a: x.T(), b: x, beside: y, scale: scale, origin: origin, gram: true}.run(threads)
}

type product[T Float] struct {
	c, a, b Matrix[T]
	beside  Matrix[T] // further columns of b
	scale   T
	origin  []T
	gram    bool // a is bᵀ, and so is read from b's panels
	upper   bool // a is upper triangular

	height, width, lanes int // see tileShape
	depth, band          int // of a slab; rows of a job
}

func (p product[T]) run(threads int) {
	if p.c.Rows == 0 || p.c.Columns == 0 || p.b.Rows == 0 {
		return
	}
	require(p.c.columnStep == 1)
	size := int(unsafe.Sizeof(p.scale))
	p.height, p.width, p.lanes = tileShape[T]()
	p.depth = min(slabBytes/size, p.b.Rows)
	threads = min(parallel.Threads(threads), 1+p.c.Rows*p.c.Columns*p.b.Rows/threadWork)
	p.band = bandRows / min(threads, 2)
	slabSize := p.depth * ceilDivide(p.c.Columns, p.width) * p.width
	slabs := min(max(1, packedBytes*threads/(slabSize*size)), ceilDivide(p.b.Rows, p.depth))
	packed, release := borrow[T](slabs*slabSize + threads*bandRows*p.depth)
	defer buffers.Put(release)
	for first := 0; first < p.b.Rows; first += slabs * p.depth {
		count := min(slabs, ceilDivide(p.b.Rows-first, p.depth))
		slab := func(s int) (top, bottom int) {
			return first + s*p.depth, min(first+(s+1)*p.depth, p.b.Rows)
		}
		each(threads, count, func(_, s int) {
			packPanels(packed[s*slabSize:], p.b.RowRange(slab(s)), p.origin, p.width)
			if p.beside.Columns > 0 {
				appendColumns(packed[s*slabSize:], p.b.Columns, p.beside.RowRange(slab(s)), p.width)
			}
		})
		each(threads, ceilDivide(p.c.Rows, p.band), func(worker, band int) {
			for s := range count {
				top, bottom := slab(s)
				p.addBand(band*p.band, top, p.a.ColumnRange(top, bottom), packed[s*slabSize:],
					packed[slabs*slabSize+worker*bandRows*p.depth:])
			}
		})
	}
}

// addBand adds the product of the slab that starts at column first of a to the band of rows that starts at top.
func (p *product[T]) addBand(top, first int, a Matrix[T], panels, spare []T) {
	var (
		tiles [bandRows / 4]tile[T]
		edge  [tallestTile * widestPanel]T
	)
	bottom, depth, cRow := min(top+p.band, p.c.Rows), a.Columns, p.c.rowStep
	if p.upper {
		bottom = max(top, min(bottom, first+depth))
	}
	if top == bottom {
		return
	}
	p.cutTiles(tiles[:], a, top, bottom, panels, spare)
	for left := 0; left < p.c.Columns; left += p.width {
		panel, right, end := panels[left*depth:], min(left+p.width, p.c.Columns), bottom
		vectors, from := ceilDivide(right-left, p.lanes), left
		whole := right-left == vectors*p.lanes
		if p.gram {
			end = min(bottom, right)
		}
		for t, i := 0, top; i < end; t, i = t+1, i+p.height {
			for p.gram && i >= from+p.lanes { // a register wholly below the diagonal
				from, vectors = from+p.lanes, vectors-1
			}
			c, factors, zeros := p.c.Data[i*cRow+from:], tiles[t], 0
			if p.upper && i > first {
				zeros = i - first
				factors.data = factors.data[zeros*factors.columnStep:]
			}
			terms := panel[zeros*p.width+from-left:]
			if whole && i+p.height <= bottom {
				addTile(vectors, depth-zeros, c, cRow, p.scale, &factors, terms)
				continue
			}
			rows, columns := min(p.height, bottom-i), right-from // too few for the kernel, which gets a padded copy
			for k := range rows {
				copy(edge[k*p.width:], c[k*cRow:][:columns])
			}
			addTile(vectors, depth-zeros, edge[:], p.width, p.scale, &factors, terms)
			for k := range rows {
				copy(c[k*cRow:][:columns], edge[k*p.width:])
			}
		}
	}
}

// tile is as many rows of the left operand as the kernel takes at once.
type tile[T Float] struct {
	data                []T
	rowStep, columnStep int
}

// cutTiles locates the tiles of rows [top, bottom): in the panels, in a itself, or in a copy that it makes in spare.
func (p *product[T]) cutTiles(tiles []tile[T], a Matrix[T], top, bottom int, panels, spare []T) {
	depth, packed := a.Columns, p.gram
	if p.gram {
		panels = panels[top*depth:]
	} else if a.columnStep != 1 && p.c.Columns > 2*p.width { // used often enough to justify packing
		panels, packed = spare, true
		packPanels(spare, a.RowRange(top, bottom).T(), nil, p.width)
	}
	within := 0 // the offset within a panel
	for t, i := 0, top; i < bottom; t, i = t+1, i+p.height {
		switch {
		case packed:
			tiles[t] = tile[T]{panels[(i-top-within)*depth+within:], 1, p.width}
			if within += p.height; within == p.width {
				within = 0
			}
		case i+p.height <= bottom:
			tiles[t] = tile[T]{a.Data[i*a.rowStep:], a.rowStep, a.columnStep}
		default:
			tiles[t] = tile[T]{spare, depth, 1}
			clear(spare[:p.height*depth])
			Of(bottom-i, depth, spare).Copy(a.RowRange(i, bottom))
		}
	}
}

func each(threads, jobs int, do func(worker, job int)) {
	if threads == 1 {
		for job := range jobs {
			do(0, job)
		}
		return
	}
	parallel.MustFor(context.Background(), threads, jobs, func(worker, job int) error { // nothing here can fail
		do(worker, job)
		return nil
	})
}

func ceilDivide(a, b int) int { return (a + b - 1) / b }
