package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.org/materio/cmd/materio/internal/console"
	"example.org/materio/cmd/materio/internal/fitting"
	"example.org/materio/fault"
	"example.org/materio/figure"
	"example.org/materio/internal/outdir"
	"example.org/materio/material/device"
	"example.org/materio/measure/fit"
)

// fitRequest holds the flags of fit.
type fitRequest struct {
	fitting.Request
	out                     string
	force, noReport, asJSON bool
}

func fitCommand() *cobra.Command {
	var f fitRequest
	command := &cobra.Command{
		Use:   "fit TABLE...",
		Short: "Find a junction's model and parameters from tables of time, voltage and current",
		Example: "  materio fit sweep.csv pulses.csv\n" +
			"  materio fit slow.csv fast.csv --fix series_resistance=5000 --predict medium.csv\n" +
			"  materio fit sweep.csv --model memdiode --free kp,km,g_max --bound kp=0.1:20\n" +
			"  materio fit sweep.csv --experiment network.toml --free r_on,critical",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("starts") && f.Starts < 1 {
				return fault.Inputf("--starts is %d; give 1 to %d", f.Starts, fit.MaxStarts)
			}
			return f.run(command.Context(), args)
		},
	}
	console.AddThreadsFlag(command, &f.Threads)
	console.AddDeviceFlags(command, &f.Layout)
	flags := command.Flags()
	flags.StringVar(&f.Model, "model", "", "the `MODEL` of a single device (default: the best of all that suit)")
	flags.StringVar(&f.Experiment, "experiment", "",
		"an experiment `FILE` with the two-terminal circuit that was measured, its model or equations, and guesses")
	flags.StringSliceVar(&f.Free, "free", nil, "fit only these `KEYS` (default: all that data can determine)")
	flags.StringSliceVar(&f.Fixed, "fix", nil, "keep a parameter, or series_resistance, compliance, "+
		"reverse_compliance, current_offset or polarity, fixed, at VALUE if given (`KEY[=VALUE]`, repeatable)")
	flags.StringSliceVar(&f.Guesses, "guess", nil, "the initial guess for a parameter (`KEY=VALUE`, repeatable)")
	flags.StringSliceVar(&f.Bounds, "bound", nil, "keep a parameter in a range (`KEY=LOW:HIGH`, repeatable)")
	flags.StringArrayVar(&f.HeldOut, "predict", nil, "a held-out `TABLE` to predict with the fitted model (repeatable)")
	flags.StringVar(&f.Drive, "drive", "",
		"`HOW` the voltage goes from one row to the next: held or ramped (default: whichever fits better)")
	flags.IntVar(&f.Starts, "starts", 0, "search from `N` starting points for each model (default: by the model)")
	flags.IntVar(&f.Networks, "networks", 8,
		"repeat a random network's fit on `N` others, for the uncertainty of its wiring; 0 if that is known")
	flags.Uint64Var(&f.Seed, "seed", 1, "the `SEED` of the starting points")
	flags.StringVar(&f.out, "out", "", "the results folder `DIR` (default: a new one under results; none with --json)")
	flags.BoolVar(&f.force, "force", false, "write into a folder that holds other results or files")
	console.AddNoReportFlag(command, &f.noReport)
	flags.BoolVar(&f.asJSON, "json", false, "print the result as JSON")
	command.MarkFlagsMutuallyExclusive("model", "experiment")
	// The flag exists.
	_ = command.RegisterFlagCompletionFunc("model",
		cobra.FixedCompletions(device.Names(), cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (f *fitRequest) run(ctx context.Context, tables []string) error {
	job, err := f.Read(tables)
	if err != nil {
		return err
	}
	var folder *outdir.Folder
	if !f.asJSON || f.out != "" {
		tidy, err := console.ChooseOut(&f.out, "fit-"+console.Stem(tables, "device"))
		if err != nil {
			return err
		}
		defer tidy()
		if folder, err = fitting.Claim(f.out, slices.Concat(tables, f.HeldOut), !f.noReport, f.force); err != nil {
			return err
		}
		defer folder.Close()
	}
	var clearBar func()
	job.Progress, clearBar = console.Progress("fitting")
	outcome, err := job.Run(ctx)
	if clearBar(); err != nil {
		return err
	}
	page := outcome.Page()
	if folder != nil {
		if err := outcome.Store(folder, page, !f.noReport); err != nil {
			return err
		}
	}
	if f.asJSON {
		return console.PrintJSON(outcome.Summary())
	}
	var facts []figure.Fact
	for _, row := range outcome.Table().Rows {
		facts = append(facts, figure.Fact{Label: row[0], Value: row[1]})
	}
	console.PrintFacts(slices.Concat(facts, page.Facts, []figure.Fact{
		{Label: "Junction", Value: filepath.Join(f.out, fitting.JunctionFile)},
		{Label: "Experiment", Value: filepath.Join(f.out, fitting.ExperimentFile)},
		console.ReportLocation(f.out, f.noReport),
	}), page.Warnings...)
	return nil
}
