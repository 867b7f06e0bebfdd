package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.org/materio/cmd/materio/internal/console"
	"example.org/materio/cmd/materio/internal/twins"
	"example.org/materio/fault"
	"example.org/materio/internal/outdir"
	"example.org/materio/internal/param"
	"example.org/materio/internal/report"
	"example.org/materio/internal/table"
	"example.org/materio/internal/version"
	"example.org/materio/measure/twin"
)

// twinRequest is what the command line asks of `materio twin`.
type twinRequest struct {
	layout                  table.Layout
	options                 twin.Options
	probe                   twin.Probe
	out, probeFile          string
	asJSON, force, noReport bool
}

func twinCommand() *cobra.Command {
	q := &twinRequest{options: param.Defaults[twin.Options](), probe: param.Defaults[twin.Probe]()}
	command := &cobra.Command{
		Use:   "twin TABLE",
		Short: "Fit a physical network to a recording of a chip's electrodes, and test it for switching",
		Example: "  materio twin --probe probe.csv --electrodes 16 --volts 1 --step 2e-3\n" +
			"  materio twin chip.txt --out chip && materio run chip/twin.toml",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			switch {
			case (q.probeFile == "") == (len(paths) == 0):
				return fault.Inputf("give either a recording, or --probe FILE for a waveform to record")
			case q.probeFile != "":
				return q.writeProbe()
			}
			return q.run(command.Context(), paths)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	console.AddSettingFlags(flags, &q.options)
	flags.Uint64Var(&q.options.Seed, "seed", 1, "of the starting network, the simulated noise and the probing waveform")
	flags.StringVar(&q.probeFile, "probe", "", "write a probing waveform to `FILE`, with a row every --step (2 ms)")
	console.AddSettingFlags(flags, &q.probe)
	console.AddLayoutFlags(command, &q.layout)
	flags.StringVar(&q.out, "out", "", "the results folder `DIR` (default: a new one under results; none with --json)")
	flags.BoolVar(&q.force, "force", false, "replace another result in that folder, or the file of --probe")
	console.AddNoReportFlag(command, &q.noReport)
	flags.BoolVar(&q.asJSON, "json", false, "print the result as JSON")
	console.AddThreadsFlag(command, &q.layout.Threads)
	return command
}

func (q *twinRequest) writeProbe() error {
	step := cmp.Or(q.layout.Step, 2e-3)
	if !(step > 0 && step < 1e12) {
		return fault.Inputf("--step is %g; give the seconds for which each row is held", step)
	}
	if _, err := os.Stat(q.probeFile); err == nil && !q.force {
		return fault.Inputf("%s exists; choose another name, or replace it with --force", q.probeFile)
	}
	if err := twins.WriteProbe(q.probeFile, q.probe, step, q.options.Seed); err != nil {
		return err
	}
	seconds := step * float64(q.probe.Rows)
	if q.asJSON {
		return console.PrintJSON(map[string]any{"probe": q.probeFile, "duration": seconds})
	}
	fmt.Fprintf(console.Stdout, "Wrote %s, which lasts %.4g s. Hold each row until the next, and record every "+
		"electrode's voltage and current once in each row, always at the same delay.\n",
		q.probeFile, seconds)
	return nil
}

func (q *twinRequest) run(ctx context.Context, paths []string) error {
	recording, notes, err := twins.Read(q.layout, paths[0])
	if err != nil {
		return err
	}
	var folder *outdir.Folder
	if q.out != "" || !q.asJSON {
		tidy, err := console.ChooseOut(&q.out, console.Stem(paths, "chip")+"-twin")
		if err != nil {
			return err
		}
		defer tidy()
		folder, err = outdir.Claim(q.out, outdir.Result{Kind: "twin", Seal: "twin.json", Reads: paths,
			Names: append(append(report.Names(!q.noReport), "twin.json"), twins.Files...)}, q.force)
		if err != nil {
			return err
		}
		defer folder.Close()
	}
	update, clearBar := console.Progress("fitting")
	q.options.Progress = func(done int) { update(done, 0) }
	result, err := twin.Fit(ctx, recording, q.options)
	if clearBar(); err != nil {
		return fmt.Errorf("%s: %w", paths[0], err)
	}
	summary, page := twins.Report(result, notes)
	if folder != nil {
		if err := twins.Write(folder, result); err != nil {
			return err
		}
		page.Settings, page.Version = "materio "+strings.Join(os.Args[1:], " "), version.Long()
		if err := report.Publish(folder, page, !q.noReport, summary); err != nil {
			return err
		}
	}
	if q.asJSON {
		return console.PrintJSON(summary)
	}
	fmt.Fprintln(console.Stdout, page.Lead)
	console.PrintFacts(append(page.Facts, console.ReportLocation(q.out, q.noReport)), page.Warnings...)
	return nil
}
