package fitting

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.org/materio/figure"
	"example.org/materio/figure/plots"
	"example.org/materio/internal/version"
	"example.org/materio/material/device"
	"example.org/materio/measure/fit"
)

type object = map[string]any

// orNull returns a value, or nil if it does not apply.
func orNull(value float64, applies bool) any {
	if applies {
		return value
	}
	return nil
}

// Summary returns the content of fit.json.
func (o *Outcome) Summary() map[string]any {
	var parameters, recordings, models []object
	for _, e := range o.Estimates {
		parameter := object{"key": e.Key, "value": e.Value, "uncertainty": orNull(e.Uncertainty, e.Determined),
			"low": e.Low, "high": e.High, "determined": e.Determined, "at_bound": e.AtBound}
		if o.Networks > 0 {
			parameter["topology_uncertainty"] = orNull(e.Topology, e.Determined)
		}
		parameters = append(parameters, parameter)
	}
	for i, c := range slices.Concat(o.Curves, o.predicted) {
		recording := object{"name": c.Name, "rows": len(c.Time), "held_out": i >= len(o.Curves),
			"relative_error": c.RelativeError, "log_error": c.LogError}
		if cycles := c.Cycles; cycles != nil {
			recording["cycles"] = object{"count": cycles.Count, "held_out": cycles.HeldOut,
				"held_out_relative_error": cycles.RelativeError, "held_out_log_error": cycles.LogError,
				"relative_scatter": cycles.Scatter.RelativeError, "log_scatter": cycles.Scatter.LogError}
		}
		recordings = append(recordings, recording)
	}
	for _, s := range o.Ranking {
		models = append(models, object{"model": s.Model, "parameters": s.Parameters, "relative_error": s.RelativeError,
			"log_error": s.LogError, "delta_aic": s.Penalised, "dropped": s.Dropped})
	}
	circuit := object{fit.SeriesResistance: o.Resistance, fit.Compliance: orNull(o.Compliance, o.Compliance > 0),
		fit.ReverseCompliance: orNull(o.ReverseCompliance, o.ReverseCompliance > 0), fit.Polarity: o.polarity(),
		fit.CurrentOffset: o.Offset, "drive": o.Drive}
	return object{"model": o.Model.Law().Name, "junction": o.junction(), "circuit": circuit, "parameters": parameters,
		"recordings": recordings, "models": models, "starts": o.Starts, "agreeing_starts": o.Agreeing,
		"other_networks": o.Networks, "notes": append([]string{}, o.Warnings...)}
}

// junction returns the fitted [junction] table, without imperfections.
func (o *Outcome) junction() object {
	junction := object{"model": o.Model.Law().Name}
	if _, typed := o.Model.(*device.Equations); typed {
		var file struct{ Junction object }
		if text, err := o.junctionTOML(); err == nil && toml.Unmarshal(text, &file) == nil {
			return withoutInfinities(file.Junction).(object)
		}
	}
	for key, value := range fit.Values(o.Model) {
		junction[key] = value
	}
	return junction
}

func (o *Outcome) polarity() int {
	if _, typed := o.Model.(*device.Equations); o.Reversed || !typed && fit.Values(o.Model)[fit.Polarity] < 0 {
		return -1
	}
	return 1
}

// Table lists the fitted parameters.
func (o *Outcome) Table() *figure.Table {
	table := &figure.Table{Header: []string{"parameter", "value ± one standard deviation", "bounds"}}
	for _, e := range o.Estimates {
		value, rough := fmt.Sprintf("%.5g ± %.2g %s", e.Value, e.Uncertainty, e.Unit),
			fmt.Sprintf("%.4g %s", e.Value, e.Unit)
		if e.AtBound {
			value = strings.TrimSpace(rough) + " (on its bound)"
		} else if !e.Determined {
			value = strings.TrimSpace(rough) + " (undetermined)"
		}
		table.Rows = append(table.Rows,
			[]string{e.Key, strings.TrimSpace(value), fmt.Sprintf("%.3g to %.3g", e.Low, e.High)})
	}
	return table
}

func (o *Outcome) ranking() figure.Figure {
	table := &figure.Table{Header: []string{"model", "parameters", "relative error", "error in decades", "ΔAIC",
		"search"}}
	for _, s := range o.Ranking {
		search := "finished"
		if s.Dropped {
			search = "dropped early"
		}
		table.Rows = append(table.Rows, []string{s.Model, strconv.Itoa(s.Parameters),
			fmt.Sprintf("%.3g %%", 100*s.RelativeError), fmt.Sprintf("%.2g", s.LogError),
			fmt.Sprintf("%.0f", s.Penalised), search})
	}
	return figure.Figure{ID: "models", Title: "Models tried", Table: table,
		Caption: "ΔAIC is the misfit with a penalty for each parameter, less the best model's. " +
			"A model that was dropped early could come somewhat closer than it is shown."}
}

func describe(e fit.Errors) string {
	return fmt.Sprintf("%.3g %%, %.2g decades", 100*e.RelativeError, e.LogError)
}

func (o *Outcome) circuitInWords() string {
	var parts []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(o.Resistance > 0, "%.4g Ω in series", o.Resistance)
	add(o.Compliance > 0, "at most %.3g A", o.Compliance)
	add(o.ReverseCompliance > 0, "at least −%.3g A", o.ReverseCompliance)
	add(o.Offset != 0, "the meter adds %.2g A", o.Offset)
	add(o.polarity() < 0, "polarity −1")
	add(true, "voltage %s between rows", o.Drive)
	return strings.Join(parts, ", ")
}

// Page returns the report.
func (o *Outcome) Page() figure.Page {
	law := o.Model.Law()
	page := figure.Page{Title: "A fit of the " + law.Name + " model", Warnings: o.Warnings, Version: version.Long()}
	fact := func(label, value string) { page.Facts = append(page.Facts, figure.Fact{Label: label, Value: value}) }
	tables := []figure.Figure{{ID: "parameters", Title: "Fitted parameters", Table: o.Table()}}
	if len(o.Ranking) > 1 {
		fact("Model", fmt.Sprintf("%s, the best of %d; then %s, off by %.3g %%",
			law.Name, len(o.Ranking), o.Ranking[1].Model, 100*o.Ranking[1].RelativeError))
		tables = append(tables, o.ranking())
	}
	fact("Circuit", o.circuitInWords())
	for i, c := range slices.Concat(o.Curves, o.predicted) {
		title := "Fit to " + filepath.Base(c.Name)
		if i >= len(o.Curves) {
			title = "Prediction of " + filepath.Base(c.Name)
		}
		if fact(title, "off by "+describe(c.Errors)); c.Cycles != nil {
			fact(fmt.Sprintf("%d of its %d cycles, held out", len(c.Cycles.HeldOut), c.Cycles.Count),
				"off by "+describe(c.Cycles.Errors))
			fact("Scatter between its cycles", describe(c.Cycles.Scatter))
		}
		page.Sections = append(page.Sections,
			figure.Section{Title: title, Figures: plots.FitCurve(fmt.Sprint("recording-", i), c)})
	}
	fact("Starts that agree", fmt.Sprintf("%d of %d", o.Agreeing, o.Starts))
	page.Sections = append(page.Sections, figure.Section{Title: "Parameters", Figures: tables})
	if law.Citation != "" {
		page.Cite = []string{law.Citation}
	}
	return page
}

// withoutInfinities replaces the infinite ends of ranges, which JSON cannot hold, by huge numbers.
func withoutInfinities(value any) any {
	switch v := value.(type) {
	case object:
		for key, item := range v {
			v[key] = withoutInfinities(item)
		}
	case []any:
		for i, item := range v {
			v[i] = withoutInfinities(item)
		}
	case float64:
		return min(max(v, -1e300), 1e300)
	}
	return value
}
