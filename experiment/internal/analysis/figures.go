package analysis

import (
	"math"
	"slices"
	"strings"

	"example.org/materio/experiment/internal/record"
	"example.org/materio/figure"
)

// section returns a section of the report. The caption of its first figure begins with meaning.
func section(title, meaning string, figures ...figure.Figure) figure.Section {
	figures[0].Caption = strings.TrimSpace(meaning + " " + figures[0].Caption)
	return figure.Section{Title: title, Figures: figures}
}

// chart plots series against the run's time.
func (a *analyser) chart(title string, y figure.Axis, series ...figure.Series) figure.Figure {
	chart := &figure.Chart{X: record.TimeAxis, Y: y, Series: series, Timed: true}
	return figure.Figure{ID: strings.ReplaceAll(strings.ToLower(title), " ", "-"), Title: title, Chart: chart}
}

// timeSeries downsamples a series with one value per row to what a chart can show.
func (a *analyser) timeSeries(name string, values []float64) figure.Series {
	var thinned record.Envelope
	thinned.Add(values, 1, len(values))
	rows, kept := thinned.Points()
	return figure.Series{Name: name, X: a.times(rows), Y: kept}
}

// firstFullWindow returns the first row whose moving average has a full window, or the last row if none has.
func (a *analyser) firstFullWindow(rows int) int { return min(a.Window, rows) - 1 }

// movingSeries is like timeSeries, but omits the incomplete windows, whose scatter would stretch the axis.
func (a *analyser) movingSeries(name string, means []float64) figure.Series {
	first := a.firstFullWindow(len(means))
	return a.timeSeries(name, append(slices.Repeat([]float64{math.NaN()}, first), means[first:]...))
}

// drawable returns the layers that fit the picture of the network, with no more frames than a report should hold.
func (a *analyser) drawable(layers []figure.Layer) (kept []figure.Layer) {
	for _, layer := range layers {
		width := a.Drawing.Graph.Edges()
		if layer.OnNodes {
			width = a.Drawing.Graph.Nodes
		}
		if !a.Stored() || len(layer.Frames) == 0 || len(layer.Frames[0]) != width {
			continue
		}
		if have, most := len(layer.Frames), record.LayerFrames(max(width, 1)); have > most {
			frames, times := make([][]float64, most), make([]float64, most)
			for i, frame := range evenly(most, have) {
				frames[i], times[i] = layer.Frames[frame], layer.FrameTimes[frame]
			}
			layer.Frames, layer.FrameTimes = frames, times
		}
		kept = append(kept, layer)
	}
	return kept
}
