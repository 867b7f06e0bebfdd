package record

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.org/materio/experiment/internal/result"
	"example.org/materio/figure"
)

const (
	maxFrames           = 150
	minFrames           = 3
	framesWithoutReport = 24
	layerValues         = 1 << 18
	maxCurves           = 16
	maxCurvesWithProbes = 10 // as many as have colours of their own
	openingRows         = 4000
)

// FrameBudget returns how many frames a report keeps, given the values per frame: 150 for a small network, 12 for one
// of 100,000 wires, and at least 3. With noReport it keeps fewer, in case the report is rebuilt later.
func FrameBudget(values int, noReport bool) int {
	if noReport {
		return max(2, min(framesWithoutReport, layerValues/values))
	}
	return max(minFrames, min(maxFrames, 4<<20/values), min(12, 16<<20/values))
}

// LayerFrames returns how many frames a report keeps of a layer that an analysis adds, given its values per frame.
func LayerFrames(values int) int { return max(minFrames, min(maxFrames, layerValues/values)) }

// overview keeps a summary of bounded size of a recording: some frames of the fields, and each channel's envelope.
type overview struct {
	layout   *Layout
	firstRow int
	lastRow  int // of the recording

	fields []int
	stride int // rows between frames
	frames []frame

	curves  [][]curve    // for each channel
	opening [2][]float64 // the first terminal's voltage and current in the first rows, not downsampled
}

// curve is one column of a channel.
type curve struct {
	Envelope
	column int
}

func newOverview(l *Layout, rows int, noReport bool) *overview {
	o := &overview{layout: l, firstRow: l.FirstRow, lastRow: rows - 1}
	width := 1
	for i, field := range l.Fields {
		if field.Axis.Label != "" {
			o.fields, width = append(o.fields, i), width+field.Width
		}
	}
	gaps := FrameBudget(width, noReport) - 1
	o.stride = max(1, (rows+gaps-1)/gaps)
	o.curves = make([][]curve, len(l.Channels))
	for i := range l.Channels {
		for _, column := range chartedColumns(l, i) {
			o.curves[i] = append(o.curves[i], curve{column: column})
		}
	}
	return o
}

// chartedColumns chooses the columns of a channel to draw. Driven and grounded electrodes come first. Probes follow in
// the chart of voltage, while there is room; they carry no current.
func chartedColumns(l *Layout, channel int) (columns []int) {
	room := maxCurves
	if l.Electrical && channel < 2 && len(l.Terminals) > 0 {
		columns, room = slices.Clone(l.Terminals[:min(len(l.Terminals), maxCurves)]), 0
		if channel == 0 {
			room = maxCurvesWithProbes
		}
	}
	for column := 0; column < l.Channels[channel].Width && len(columns) < room; column++ {
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (o *overview) observer() Observer {
	return Observer{Fields: o.fields, Next: o.nextFrame, Drawn: true, See: o.see, Finish: o.finish}
}

func (o *overview) nextFrame(row int) int {
	next := (row + o.stride - 1) / o.stride * o.stride
	if row <= o.lastRow {
		return min(next, o.lastRow)
	}
	return next
}

func (o *overview) see(chunk *Chunk) error {
	for i, channel := range o.layout.Channels {
		for k := range o.curves[i] {
			o.curves[i][k].Add(chunk.Channels[i][o.curves[i][k].column:], channel.Width, chunk.Rows)
		}
		for row := 0; o.layout.Electrical && i < 2 && row < min(chunk.Rows, openingRows-chunk.First); row++ {
			o.opening[i] = append(o.opening[i], chunk.Channels[i][row*channel.Width+o.curves[i][0].column])
		}
	}
	if chunk.Drawn {
		o.pin(chunk, chunk.First)
	}
	if o.nextFrame(chunk.First) == chunk.First {
		f := frame{chunk.First, make([][]float64, len(chunk.Fields))}
		for _, field := range o.fields {
			f.fields[field] = slices.Clone(chunk.Fields[field])
		}
		o.frames = append(o.frames, f)
	} else if chunk.event != nil {
		o.pin(chunk, chunk.event.row)
		o.frames = append(o.frames, *chunk.event)
	}
	return nil
}

// pin gives every curve its exact value at a row, so that a frame is shown beside values of its own time.
func (o *overview) pin(chunk *Chunk, row int) {
	for i, channel := range o.layout.Channels {
		for k := range o.curves[i] {
			o.curves[i][k].Pin(row, chunk.Channels[i][(row-chunk.First)*channel.Width+o.curves[i][k].column])
		}
	}
}

func (o *overview) time(row int) float64 { return float64(o.firstRow+row) * o.layout.Dt }

func (o *overview) finish() (out result.Output, err error) {
	if len(o.frames) == 0 {
		return out, nil
	}
	drawing := o.layout.Drawing
	times := make([]float64, len(o.frames))
	for i, f := range o.frames {
		times[i] = o.time(f.row)
	}
	for _, field := range o.fields {
		q := o.layout.Fields[field]
		layer := figure.Layer{Value: q.Axis, OnNodes: q.OnNodes, FrameTimes: times}
		for _, f := range o.frames {
			layer.Frames = append(layer.Frames, f.fields[field])
		}
		out.Colour(layer)
	}
	figures := []figure.Figure{{ID: "network", Title: "Network", Network: &drawing}}
	for i := range o.layout.Channels {
		figures = append(figures, o.chart(i))
	}
	out.Show(figure.Section{Title: "The run", Figures: append(figures, o.ivLoop()...)})
	return out, nil
}

func (o *overview) chart(channel int) figure.Figure {
	q := o.layout.Channels[channel]
	chart := &figure.Chart{X: TimeAxis, Y: q.Axis, Timed: true}
	for _, curve := range o.curves[channel] {
		rows, values := curve.Points()
		series := figure.Series{Name: q.Labels[curve.column], X: make([]float64, len(rows)), Y: values}
		for i, row := range rows {
			series.X[i] = o.time(row)
		}
		chart.Series = append(chart.Series, series)
	}
	shown := figure.Figure{ID: strings.ReplaceAll(q.Axis.Label, " ", "-"),
		Title: strings.ToUpper(q.Axis.Label[:1]) + q.Axis.Label[1:], Chart: chart}
	if size := o.curves[channel][0].size; size > 1 {
		shown.Caption = fmt.Sprintf("The minimum and maximum of every %d steps. ", size)
	}
	if drawn := len(chart.Series); drawn < q.Width {
		shown.Caption += fmt.Sprintf("Shows %d of %d; trace.npz has all.", drawn, q.Width)
	}
	return shown
}

// ivLoop plots the first terminal's current against its voltage, unless either is constant.
func (o *overview) ivLoop() []figure.Figure {
	if !o.layout.Electrical {
		return nil
	}
	voltage, current := o.layout.Channels[0], o.layout.Channels[1]
	series := figure.Series{Name: voltage.Labels[o.curves[0][0].column], X: o.opening[0], Y: o.opening[1]}
	span := slices.Max(series.X) - slices.Min(series.X)
	if span == 0 || slices.Min(series.Y) == slices.Max(series.Y) {
		return nil
	}
	for i, v := range series.X[1:] {
		if math.Abs(v-series.X[i]) > span/4 { // a line across a jump would show states that never occurred
			series.Style = figure.Points
		}
	}
	return []figure.Figure{{
		ID: "current-voltage", Title: "Current against voltage",
		Caption: fmt.Sprintf("The first %d steps.", len(series.X)),
		Chart:   &figure.Chart{X: voltage.Axis, Y: current.Axis, Series: []figure.Series{series}},
	}}
}
