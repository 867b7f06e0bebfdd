package twins

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.org/materio/experiment"
	"example.org/materio/figure"
	"example.org/materio/internal/report/view"
	"example.org/materio/measure/twin"
)

// rival is one of the models that are scored.
type rival struct {
	prefix, label string
	twin.Score
}

func rivals(r *twin.Result) []rival {
	other := rival{"with_switching_", "the twin with switching", r.WithSwitching}
	if r.Switching.Kept() {
		other = rival{"without_switching_", "the twin without switching", r.WithoutSwitching}
	}
	return []rival{{"", "the twin", r.Twin}, other, {"resistors_", "resistors alone", r.Resistors},
		{"linear_", "a linear filter", r.LinearFilter}, {"esn_", "an echo state network", r.EchoState}}
}

func hasCapacitors(r *twin.Result) bool { return slices.Max(r.Network.Capacitance) > 0 }

func verdict(r *twin.Result) string {
	s := r.Switching
	if s.Found {
		return fmt.Sprintf("The data show switching: junctions that change with the voltage remove %.0f%% "+
			"of the error (t = %.1f), and their memory removes %.0f%% of what a model without it leaves (t = %.1f).",
			100*s.Change.Gain, s.Change.T, 100*s.Memory.Gain, s.Memory.T)
	}
	if s.Nonlinear {
		return fmt.Sprintf("The data show nonlinearity, but no switching: junctions that change with the voltage "+
			"remove %.0f%% of the error (t = %.1f), yet their memory removes %.0f%% of what a model without it "+
			"leaves (t = %.1f).", 100*s.Change.Gain, s.Change.T, 100*max(s.Memory.Gain, 0), s.Memory.T)
	}
	if s.Undecided {
		return fmt.Sprintf("The data cannot tell whether the chip switches: junctions that change with the voltage "+
			"remove %.0f%% of the error (t = %.1f), but a linear filter of the drives does as well. The meter may "+
			"be slow, or the drive too regular. Record a waveform from --probe before you trust the twin's junctions.",
			100*s.Change.Gain, s.Change.T)
	}
	text := fmt.Sprintf("The data show no switching: junctions that change remove %.0f%% of the error "+
		"(t = %.1f), and a network that never changes leaves %.2g%% of the currents unexplained.",
		100*max(s.Change.Gain, 0), s.Change.T, 100*s.Misfit)
	if hasCapacitors(r) {
		text += " What this chip remembers is capacitance, of its pads or of the instrument."
	}
	return text
}

func warnings(r *twin.Result) (notes []string) {
	const poorFit, behind = 0.05, 0.8
	if r.Undriven != nil {
		notes = append(notes, fmt.Sprintf("Never driven on their own: electrodes %s. The data say nothing about "+
			"what a drive there would do. Trust the twin only as the chip was connected, or record a waveform "+
			"from --probe.", strings.Join(r.Undriven, ", ")))
	}
	if r.Unexplained != nil {
		notes = append(notes, fmt.Sprintf("The data say nothing about these electrodes, whose readings are "+
			"missing or do not follow the drives: %s.", strings.Join(r.Unexplained, ", ")))
	}
	var lost []string
	for i, name := range r.Names {
		if r.Twin.Channels[i] > 1 && !slices.Contains(r.Unexplained, name) {
			lost = append(lost, name)
		}
	}
	if lost != nil {
		notes = append(notes, fmt.Sprintf("In the held-out rows a constant beats the twin at these electrodes, "+
			"which may drift: %s.", strings.Join(lost, ", ")))
	}
	if !r.Switching.Kept() && r.Switching.Misfit > poorFit {
		notes = append(notes, "Much of the current is unexplained: it is noise, or a change that the twin's junctions "+
			"cannot follow.")
	}
	if min(r.LinearFilter.Current, r.EchoState.Current) < behind*r.Twin.Current ||
		min(r.LinearFilter.Voltage, r.EchoState.Voltage) < behind*r.Twin.Voltage {
		notes = append(notes, "A model without physics predicts this chip clearly better than the twin does.")
	}
	return append(notes, r.Notes...)
}

// number formats a score, which may be undefined.
func number(x float64) string {
	if math.IsNaN(x) {
		return "–"
	}
	return fmt.Sprintf("%.3g", x)
}

// Report returns the summary and the page of a twin.
func Report(r *twin.Result, notes []string) (*experiment.Summary, figure.Page) {
	page := figure.Page{Title: "Twin", Lead: verdict(r), Warnings: append(warnings(r), notes...), Cite: []string{
		"K. Montano, G. Milano and C. Ricciardi (2022), doi:10.1088/2634-4386/ac4d86: the rate-balance model."}}
	fact := func(label, value string) { page.Facts = append(page.Facts, figure.Fact{Label: label, Value: value}) }
	switch {
	case r.Switching.Found:
		fact("Switching", "found")
	case r.Switching.Undecided:
		fact("Switching", "undecided")
	default:
		fact("Switching", "not found")
	}
	fact("Rows", fmt.Sprintf("%d fitted, %d held out", r.TrainRows, len(r.Row)-r.TrainRows))
	fact("Read delay", view.Quantity(r.Network.Delay, "s"))
	if !r.Switching.Found && !hasCapacitors(r) {
		page.Facts[len(page.Facts)-1].Value = "not determined"
	}
	if r.Network.Resistance > 0 {
		fact("Series resistors", view.Quantity(r.Network.Resistance, "Ω"))
	}
	for _, model := range rivals(r) {
		value := "currents " + number(model.Current)
		if !math.IsNaN(model.Voltage) {
			value += ", voltages " + number(model.Voltage)
		}
		fact("NRMSE of "+model.label, value)
	}
	page.Sections = []figure.Section{
		{Title: "Held-out rows", Figures: append([]figure.Figure{errorBars(r)}, traces(r)...),
			Text: "Every model runs free from the first row, and sees only the drives."},
		{Title: "The twin", Figures: []figure.Figure{conductances(r), noiseCorrelation(r), electrodeTable(r)}},
	}
	if ranked := rank(r); ranked != nil {
		left := figure.Section{Title: "What is left", Text: "Measured less the twin, at the best and the worst " +
			"electrode. A trend is drift, which the twin does not have."}
		for _, i := range slices.Compact([]int{ranked[0], ranked[len(ranked)-1]}) {
			left.Figures = append(left.Figures, residuals(r, i))
		}
		page.Sections = slices.Insert(page.Sections, 1, left)
	}
	return summarise(r, page), page
}

func summarise(r *twin.Result, page figure.Page) *experiment.Summary {
	summary := new(experiment.Summary)
	for _, model := range slices.Concat(rivals(r), []rival{
		{prefix: "with_switching_", Score: r.WithSwitching}, {prefix: "without_switching_", Score: r.WithoutSwitching},
	}) {
		summary.Set(model.prefix+"voltage_nrmse", model.Voltage)
		summary.Set(model.prefix+"current_nrmse", model.Current)
	}
	summary.Set("switching", r.Switching.Found)
	summary.Set("switching_gain", r.Switching.Change.Gain)
	summary.Set("switching_t", r.Switching.Change.T)
	summary.Set("nonlinear", r.Switching.Nonlinear)
	summary.Set("undecided", r.Switching.Undecided)
	summary.Set("memory_gain", r.Switching.Memory.Gain)
	summary.Set("memory_t", r.Switching.Memory.T)
	summary.Set("passive_misfit", r.Switching.Misfit)
	summary.Set("capacitors", hasCapacitors(r))
	summary.Set("verdict", page.Lead)
	summary.Set("undriven_electrodes", append([]string{}, r.Undriven...))
	summary.Set("unexplained_electrodes", append([]string{}, r.Unexplained...))
	summary.Set("read_delay", r.Network.Delay)
	summary.Set("resistance", r.Network.Resistance)
	summary.Set("rows", len(r.Row))
	summary.Set("train_rows", r.TrainRows)
	summary.Set("junctions", r.Network.Graph.Edges())
	var electrodes []*experiment.Summary
	for i, name := range r.Names {
		e := new(experiment.Summary)
		e.Set("name", name)
		e.Set("role", r.Roles[i])
		e.Set("nrmse", r.Twin.Channels[i])
		e.Set("sign", r.Sign[i])
		e.Set("offset", r.Meters[i].Offset)
		e.Set("noise", r.Meters[i].Noise)
		e.Set("relative_noise", r.Meters[i].Relative)
		e.Set("noise_time", r.Meters[i].NoiseTime)
		e.Set("capacitance", r.Network.Capacitance[i])
		electrodes = append(electrodes, e)
	}
	summary.Set("electrodes", electrodes)
	summary.Set("noise_correlation", correlations(r))
	summary.Set("notes", append([]string{}, page.Warnings...))
	return summary
}

func channelAxis(role twin.Role) figure.Axis {
	if role == twin.Floating {
		return figure.Axis{Label: "voltage", Unit: "V"}
	}
	return figure.Axis{Label: "current", Unit: "A"}
}

func errorBars(r *twin.Result) figure.Figure {
	bars := &figure.Bars{Y: figure.Axis{Label: "NRMSE"}, Categories: r.Names}
	for _, model := range rivals(r) {
		bars.Series = append(bars.Series, figure.Series{Name: model.label, Y: model.Channels})
	}
	return figure.Figure{ID: "errors", Title: "Error at each electrode", Bars: bars,
		Caption: "The voltage of a floating electrode, and the current of any other. At 1, a constant does as well."}
}

// rank returns the channels that have a score, the best first.
func rank(r *twin.Result) (ranked []int) {
	for i, score := range r.Twin.Channels {
		if !math.IsNaN(score) {
			ranked = append(ranked, i)
		}
	}
	slices.SortFunc(ranked, func(a, b int) int { return cmp.Compare(r.Twin.Channels[a], r.Twin.Channels[b]) })
	return ranked
}

// traces draws the last rows of the best, the median and the worst channel.
func traces(r *twin.Result) (figures []figure.Figure) {
	const shownRows = 120
	ranked := rank(r)
	for place := 0; place < 3 && ranked != nil; place++ {
		i, word := ranked[place*(len(ranked)-1)/2], [3]string{"best", "median", "worst"}[place]
		measured, predicted := figure.Series{Name: "measured", Style: figure.Points}, figure.Series{Name: "the twin"}
		for k := max(r.TrainRows, len(r.Row)-shownRows); k < len(r.Row); k++ {
			measured.X = append(measured.X, float64(r.Row[k])*r.Dt)
			measured.Y = append(measured.Y, r.Measured[k*len(r.Names)+i])
			predicted.X, predicted.Y = measured.X, append(predicted.Y, r.Predicted[k*len(r.Names)+i])
		}
		figures = append(figures, figure.Figure{ID: word, Title: fmt.Sprintf("Electrode %s, the %s", r.Names[i], word),
			Caption: "The last rows of the recording. NRMSE " + number(r.Twin.Channels[i]) + ".",
			Chart: &figure.Chart{X: figure.Axis{Label: "time", Unit: "s"}, Y: channelAxis(r.Roles[i]),
				Series: []figure.Series{measured, predicted}}})
	}
	return figures
}

// residuals draws a channel's errors over the recording. A trace hides both small errors and drift.
func residuals(r *twin.Result, i int) figure.Figure {
	const mostPoints = 2000
	left, stride := figure.Series{Name: "measured less the twin", Style: figure.Points}, 1+len(r.Row)/mostPoints
	for k := r.Washout; k < len(r.Row); k += stride {
		at := k*len(r.Names) + i
		left.X, left.Y = append(left.X, float64(r.Row[k])*r.Dt), append(left.Y, r.Measured[at]-r.Predicted[at])
	}
	caption := "Without the first rows, which are not judged."
	if stride > 1 {
		caption += fmt.Sprintf(" One row in %d is drawn.", stride)
	}
	return figure.Figure{ID: fmt.Sprint("left-", i), Title: "Electrode " + r.Names[i], Caption: caption,
		Chart: &figure.Chart{X: figure.Axis{Label: "time", Unit: "s"}, Y: channelAxis(r.Roles[i]),
			Series: []figure.Series{left},
			Marks:  []figure.Mark{{Label: "held out", X: float64(r.Row[r.TrainRows]) * r.Dt}}}}
}

func conductances(r *twin.Result) figure.Figure {
	g, names := r.Network.Graph, slices.Clone(r.Names)
	for node := len(names); node < g.Nodes; node++ {
		names = append(names, fmt.Sprint("inner_", node))
	}
	cells := slices.Repeat([]float64{math.NaN()}, g.Nodes*g.Nodes)
	for e, siemens := range r.Network.Junctions["g_min"] {
		a, b := int(g.A[e]), int(g.B[e])
		if parallel := cells[a*g.Nodes+b]; !math.IsNaN(parallel) {
			siemens += parallel
		}
		cells[a*g.Nodes+b], cells[b*g.Nodes+a] = siemens, siemens
	}
	return figure.Figure{ID: "conductances", Title: "Conductances at rest",
		Caption: "One network of many that behave alike at the electrodes. It is no map of the chip.",
		Grid: &figure.Grid{Value: figure.Axis{Label: "conductance", Unit: "S", Log: true},
			Rows: g.Nodes, Columns: g.Nodes, Frames: [][]float64{cells}, XNames: names, YNames: names}}
}

// correlations returns the whole matrix, of which each meter holds a row up to the diagonal.
func correlations(r *twin.Result) (matrix [][]float64) {
	for i, m := range r.Meters {
		row := append(slices.Clone(m.Correlation), 1)
		for _, later := range r.Meters[i+1:] {
			row = append(row, later.Correlation[i])
		}
		matrix = append(matrix, row)
	}
	return matrix
}

func noiseCorrelation(r *twin.Result) figure.Figure {
	return figure.Figure{ID: "noise", Title: "Correlation of the noise",
		Caption: "Of what the twin leaves unexplained in the training rows, less what the reading before predicts.",
		Grid: &figure.Grid{Value: figure.Axis{Label: "correlation"}, Scale: figure.Diverging, Rows: len(r.Names),
			Columns: len(r.Names), Frames: [][]float64{slices.Concat(correlations(r)...)},
			XNames: r.Names, YNames: r.Names}}
}

func electrodeTable(r *twin.Result) figure.Figure {
	t := &figure.Table{Header: []string{"electrode", "role", "NRMSE", "offset", "noise", "relative noise",
		"noise time", "capacitance"}}
	ifAny := func(x float64, unit string) string {
		if x == 0 {
			return "–"
		}
		return view.Quantity(x, unit)
	}
	for i, name := range r.Names {
		unit, m := channelAxis(r.Roles[i]).Unit, r.Meters[i]
		t.Rows = append(t.Rows, []string{name, string(r.Roles[i]), number(r.Twin.Channels[i]),
			view.Quantity(m.Offset, unit), view.Quantity(m.Noise, unit), fmt.Sprintf("%.2g%%", 100*m.Relative),
			ifAny(m.NoiseTime, "s"), ifAny(r.Network.Capacitance[i], "F")})
	}
	return figure.Figure{ID: "electrodes", Title: "Electrodes and their meters", Table: t,
		Caption: "The noise is all that the twin leaves unexplained, its own error included. A floating pad shows " +
			"only its time constant, so its capacitance is no measurement."}
}
