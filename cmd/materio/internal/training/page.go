package training

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"example.org/materio/figure"
	"example.org/materio/internal/report/view"
	"example.org/materio/internal/version"
	"example.org/materio/reservoir"
)

type comparison struct {
	label, meaning string
	score          *float64
}

// comparisons lists the score, and what stands beside it.
func (o *Outcome) comparisons() []comparison {
	return slices.DeleteFunc([]comparison{
		{"Trained", "the score of " + TrainedFile, &o.Score},
		{"Untrained", "the voltages that the file gives, or else a plain write pulse", &o.Untrained},
		{"Delay line", "the same readout on as many latest inputs", o.DelayLine},
		{"Echo state network", "tuned, with as many units as the readout has weights; the median of five", o.EchoState},
		{"Frozen junctions", "the trained controls on junctions that never change", &o.Frozen},
		{"Tenfold noise", "the trained controls, read with ten times the noise", &o.TenfoldNoise},
		{"Unseen device", "the trained controls on a device that training never saw", o.UnseenDevice},
	}, func(c comparison) bool { return c.score == nil })
}

func (s *session) page(o *Outcome, trained string) figure.Page {
	page := figure.Page{
		Title: "Controls trained for " + o.Task, Warnings: o.Notes, Settings: trained, Version: version.Long(),
		Lead: fmt.Sprintf("Every score is on inputs that training never saw, with the controls rounded to their "+
			"resolutions, and with adaptive steps at a tolerance of %g. Higher is better.", o.Tolerance),
	}
	bars := &figure.Bars{Y: s.scoreAxis(), Series: []figure.Series{{Name: "score"}}}
	caption := ""
	meanings := &figure.Table{Header: []string{"", "score", "what it is"}}
	for _, c := range o.comparisons() {
		score := fmt.Sprintf("%.4g", *c.score)
		page.Facts, meanings.Rows = append(page.Facts, figure.Fact{Label: c.label, Value: score}),
			append(meanings.Rows, []string{c.label, score, c.meaning})
		bars.Categories = append(bars.Categories, strings.ToLower(c.label))
		bars.Series[0].Y = append(bars.Series[0].Y, max(*c.score, min(0, o.Score)))
		if *c.score < min(0, o.Score) {
			caption = "A rival's negative score is cut off here; the table has it."
		}
	}
	if len(o.Devices) > 1 {
		page.Facts = append(page.Facts, figure.Fact{Label: "Trained devices",
			Value: fmt.Sprintf("%.4g to %.4g", slices.Min(o.Devices), slices.Max(o.Devices))})
	}
	page.Facts = append(page.Facts, figure.Fact{Label: "Trained controls", Value: fmt.Sprint(o.Controls)},
		figure.Fact{Label: "Readout weights", Value: fmt.Sprint(o.Weights)})
	text := ""
	if o.Weights == 0 {
		text = "Gates have no readout, so there is no delay line or echo state network to set beside them."
	}
	page.Sections = []figure.Section{
		{Title: "Scores", Text: text, Figures: slices.Concat([]figure.Figure{
			{ID: "scores", Title: "The score and its rivals", Caption: caption, Bars: bars}, s.learningCurve(o),
		}, s.gateFigures(o), []figure.Figure{{ID: "meanings", Title: "What each is", Table: meanings}})},
		{Title: "What to play", Figures: s.controlFigures(o), Text: fmt.Sprintf(
			"In each phase, an electrode's source is held at bias + gain × input, rounded to its resolution. %s "+
				"lists these values, and %s the voltages for the inputs of the confirmation.",
			ControlsFile, VoltagesFile)},
	}
	return page
}

func (s *session) scoreAxis() figure.Axis { return figure.Axis{Label: s.trainer.ScoreName()} }

func (s *session) learningCurve(o *Outcome) figure.Figure {
	const maxPoints = 100
	scores, estimate := s.trainer.Scores, figure.Series{Name: "training's estimate"}
	size, done := (len(scores)+maxPoints-1)/maxPoints, 0
	for block := range slices.Chunk(scores, size) {
		done += len(block)
		estimate.X, estimate.Y = append(estimate.X, float64(done)), append(estimate.Y, stat.Mean(block, nil))
	}
	confirmed := figure.Series{Name: "confirmed", Style: figure.Dashed,
		X: []float64{1, float64(done)}, Y: []float64{o.Score, o.Score}}
	caption := "Estimates come from training's own inputs, on coarse time steps."
	if o.Weights > 0 && s.trainer.Clock > s.trainer.Readouts {
		caption += " Until near the end, they allow the readout an intercept for each position of the clock."
	}
	return figure.Figure{ID: "learning", Title: "Learning curve", Caption: caption,
		Chart: &figure.Chart{X: figure.Axis{Label: "iteration"}, Y: s.scoreAxis(),
			Series: []figure.Series{estimate, confirmed}}}
}

// gateFigures shows the gap of each gate, if the task has any.
func (s *session) gateFigures(o *Outcome) []figure.Figure {
	gaps, _ := o.Run.Get(s.TaskName + "_curve").([]float64)
	if tables := s.trainer.Gates; tables == nil || len(gaps) != len(tables) {
		return nil
	}
	var names []string
	for _, table := range s.trainer.Gates {
		names = append(names, "gate "+table)
	}
	return []figure.Figure{{ID: "gaps", Title: "Each gate", Caption: "A gate is named by its outputs, for the inputs " +
		"in rising order. The first gate is at position 0 of the clock, and so on.",
		Bars: &figure.Bars{Y: figure.Axis{Label: "gap, in deviations"}, Categories: names,
			Series: []figure.Series{{Name: "gap", Y: gaps}}}}}
}

func (s *session) controlFigures(o *Outcome) []figure.Figure {
	c, clock := o.controls, s.trainer.Clock
	phases := &figure.Table{Header: []string{"phase", "duration", "electrodes read"}}
	figures := []figure.Figure{{ID: "phases", Title: "Phases", Table: phases}}
	add := func(id, title string, value figure.Axis, cycles []reservoir.Cycle) {
		grid := &figure.Grid{X: figure.Axis{Label: "position of the clock"}, Y: figure.Axis{Label: "electrode"},
			Value: value, Scale: figure.Diverging, Rows: len(cycles), Columns: clock, YNames: s.drivenNames(),
			Frames: [][]float64{slices.Concat(cycles...)}}
		for position := range clock {
			grid.XNames = append(grid.XNames, fmt.Sprint(position))
		}
		if slices.ContainsFunc(grid.Frames[0], func(x float64) bool { return x != 0 }) {
			figures = append(figures, figure.Figure{ID: id, Title: title, Grid: grid})
		}
	}
	for p, phase := range c.Phases {
		phases.Rows = append(phases.Rows, []string{phase.Name, view.Quantity(c.Durations[p], "s"),
			fmt.Sprint(len(phase.Read))})
		add(fmt.Sprint("bias-", p), "Bias in phase "+phase.Name, figure.Axis{Label: "bias", Unit: "V"}, phase.Bias)
		for channel, gains := range phase.Gain {
			name := gainName(channel, len(phase.Gain))
			title := "G" + strings.ReplaceAll(name[1:], "_", " of input ") + " in phase " + phase.Name
			add(fmt.Sprint("gain-", p, "-", channel), title, figure.Axis{Label: "gain", Unit: "V"}, gains)
		}
	}
	resistors := &figure.Bars{Y: figure.Axis{Label: "resistance", Unit: "Ω"},
		Series: []figure.Series{{Name: "resistance"}}}
	for i, e := range s.Designs[0].Electrodes {
		if c.Resistance[i] > 0 {
			resistors.Categories = append(resistors.Categories, e.Name)
			resistors.Series[0].Y = append(resistors.Series[0].Y, c.Resistance[i])
		}
	}
	if resistors.Categories != nil {
		figures = append(figures, figure.Figure{ID: "resistors", Title: "Series resistors", Bars: resistors})
	}
	return figures
}
