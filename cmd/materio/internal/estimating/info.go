// Package estimating is the command `materio info`.
package estimating

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.org/materio/cmd/materio/internal/console"
	"example.org/materio/fault"
	"example.org/materio/internal/capacity"
	"example.org/materio/internal/table"
	"example.org/materio/measure/info"
	"example.org/materio/parallel"
)

// networkMeasure stands for network inference, in the place of a measure.
const networkMeasure info.Measure = "network"

// infoRequest holds the arguments and flags of `materio info`.
type infoRequest struct {
	measure                        info.Measure
	file                           string
	sources, targets, given        []string
	allPairs, joint, asJSON, force bool
	trial                          string
	layout                         table.Layout
	level                          float64
	locals, out, report            string
	options                        info.Options
	notes                          []string
}

// Command returns the command with its flags.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "info mi|ais|te|network FILE",
		Short: "Estimate information measures on the columns of a table, or infer their network",
		Long: "Estimate mutual information (mi), active information storage (ais) or transfer entropy (te), " +
			"in nats,\n" +
			"on the columns of a CSV, TSV, xlsx, npy or npz file. network finds which columns drive which,\n" +
			"by the transfer entropy of each source given the others.\n\n" +
			"--source, --target and --given take several columns as A,B,C, and NAME* for all that begin with NAME.\n" +
			"Each source is then paired with each other target.",
		Example: "  materio info te data.csv --source x --target y --history auto --surrogates 199\n" +
			"  materio info ais data.csv --target y --estimator gaussian --locals locals.csv\n" +
			"  materio info te data.csv --all-pairs --out pairs.csv\n" +
			"  materio info te data.csv --source x --target y --max-delay 20 --trial run --surrogates 99\n" +
			"  materio info network data.csv --report network",
		ValidArgs: []string{string(info.MI), string(info.AIS), string(info.TE), string(networkMeasure)},
	}
	command.Args = cobra.MatchAll(cobra.ExactArgs(2), func(c *cobra.Command, args []string) error {
		if !slices.Contains(c.ValidArgs, args[0]) {
			return fmt.Errorf("%q is not a measure; choose from mi, ais, te, network", args[0])
		}
		return nil
	})
	request := &infoRequest{options: info.DefaultOptions()}
	request.addFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		request.measure, request.file = info.Measure(args[0]), args[1]
		if err := request.check(command.Flags()); err != nil {
			return err
		}
		return request.run(command.Context())
	}
	return command
}

func (q *infoRequest) addFlags(command *cobra.Command) {
	flags, o := command.Flags(), &q.options
	flags.SortFlags = false
	flags.StringArrayVar(&q.sources, "source", nil, "the `COLUMN` that information comes from")
	flags.StringArrayVar(&q.targets, "target", nil, "the `COLUMN` that is predicted")
	flags.StringArrayVar(&q.given, "given", nil,
		"a `COLUMN` to condition on: its previous row, or for mi the target's row")
	flags.BoolVar(&q.allPairs, "all-pairs", false, "use every column except time where --source or --target is omitted")
	flags.BoolVar(&q.joint, "joint", false, "treat the --source columns as one joint source")
	flags.StringVar(&q.trial, "trial", "",
		"the `COLUMN` that names each row's trial; no sample reaches across two trials")
	flags.Var((*historyFlag)(o), "history", "past values of the target, or auto to choose them and their step")
	console.AddSettingFlags(flags, o, "history", "auto_history")
	flags.Float64Var(&q.level, "level", info.DefaultLevel, "for network: the accepted chance of any false link")
	flags.Uint64Var(&o.Seed, "seed", o.Seed, "the random seed of shuffles and of swapped trials")
	flags.StringVar(&q.locals, "locals", "", "write the local value of each row to `OUT.csv`")
	flags.StringVar(&q.out, "out", "", "write one row for each estimate to `OUT.csv`")
	flags.StringVar(&q.report, "report", "", "write report.html and its figures to the folder `DIR`")
	flags.BoolVar(&q.force, "force", false, "overwrite a file even if this command did not write it")
	flags.BoolVar(&q.asJSON, "json", false, "print the result as JSON")
	console.AddLayoutFlags(command, &q.layout)
	console.AddThreadsFlag(command, &o.Threads)
}

type historyFlag info.Options

func (h *historyFlag) String() string { return strconv.Itoa(h.History) }
func (h *historyFlag) Type() string   { return "N|auto" }

func (h *historyFlag) Set(text string) (err error) {
	if h.AutoHistory = text == "auto"; !h.AutoHistory {
		if h.History, err = strconv.Atoi(text); err != nil {
			return fault.Inputf("give a whole number or auto")
		}
	}
	return nil
}

// check validates the flags before the table is read, and adds a note for each flag that has no effect.
func (q *infoRequest) check(flags *pflag.FlagSet) error {
	network := q.measure == networkMeasure
	q.allPairs = q.allPairs || network
	switch {
	case network && q.locals != "":
		return fault.Inputf("network has no local values; use te with --given on one of its links")
	case q.targets == nil && !q.allPairs:
		return fault.Inputf("%s needs --target COLUMN, or --all-pairs", q.measure)
	case q.sources == nil && !q.allPairs && q.measure != info.AIS:
		return fault.Inputf("%s needs --source COLUMN, or --all-pairs", q.measure)
	case q.locals != "" && filepath.Clean(q.locals) == filepath.Clean(q.out):
		return fault.Inputf("--locals and --out both name %s; give each its own file", q.out)
	}
	idle := func(when bool, reason string, names ...string) {
		for _, name := range names {
			if when && flags.Changed(name) {
				q.notes = append(q.notes, fmt.Sprintf("--%s has no effect %s.", name, reason))
			}
		}
	}
	o := q.options
	idle(q.measure == info.MI, "on mi", "history", "history-step", "source-history", "source-step")
	idle(q.measure == info.AIS, "on ais", "source", "source-history", "source-step", "delay", "max-delay",
		"joint")
	idle(network, "on network", "source-history", "source-step", "joint")
	idle(!network, "except on network", "level")
	idle(o.Estimator == info.Gaussian || o.Estimator == info.Discrete,
		"on the "+string(o.Estimator)+" estimator", "neighbours", "theiler")
	idle(o.Test == info.ChiSquared || o.Test == info.NoTest, "with --test "+string(o.Test), "surrogates")
	idle(o.AutoHistory, "with --history auto", "history-step")
	idle(!o.AutoHistory, "without --history auto", "max-history", "max-step")
	return cmp.Or(
		console.CheckNewFile("--locals", q.locals, q.file, q.force || isInfoOutput(q.locals)),
		console.CheckNewFile("--out", q.out, q.file, q.force || isInfoOutput(q.out)))
}

func (q *infoRequest) run(ctx context.Context) error {
	pairs, err := q.readPairs()
	if err != nil {
		return err
	}
	folder, err := q.claimReport()
	if err != nil {
		return err
	}
	defer folder.Close()
	asked := q.options.Scale
	q.options.Scale = q.options.ScaleFor(pairs.Series)
	if asked == info.AutoScale && q.options.Estimator == info.Gaussian && q.options.Scale == info.Rank {
		q.notes = append(q.notes, "A column has outliers or heavy tails, so the estimates are made on ranks.")
	}
	rows, bytesPerRow := len(pairs.Series[0]), q.options.BytesPerRow(pairs.Measure, len(pairs.Series))
	if q.measure == networkMeasure { // each thread holds every candidate of its target
		delays := cmp.Or(q.options.MaxDelay, info.DefaultNetworkMaxDelay)
		bytesPerRow += 12 * float64(delays*len(pairs.Series)*parallel.Threads(q.options.Threads))
	}
	if q.options.Locals = q.locals != ""; q.options.Locals {
		bytesPerRow += 8 * float64(len(pairs.Links))
	}
	what := fmt.Sprintf("%s: estimating on %d rows", q.file, rows)
	if err := capacity.Memory(bytesPerRow*float64(rows), what,
		"use fewer rows, columns, threads or past values, or leave out --locals"); err != nil {
		return err
	}
	estimate := q.estimate
	if q.measure == networkMeasure {
		estimate = q.inferNetwork
	}
	update, clearBar := console.Progress("estimating")
	outcome, err := estimate(ctx, pairs, update)
	if clearBar(); fault.IsInput(err) {
		return fmt.Errorf("%s: %w", q.file, err)
	} else if err != nil {
		return err
	}
	return q.output(outcome, folder)
}

func (q *infoRequest) estimate(ctx context.Context, pairs *columnPairs, update func(int, int)) (infoOutcome, error) {
	var done atomic.Int64
	locals := make([][]float64, len(pairs.Links))
	results, err := pairs.All(ctx, q.options, func(link int, result info.Result) {
		if !result.Undefined {
			locals[link] = slices.Clone(result.Locals)
		}
		update(int(done.Add(1)), len(locals))
	})
	if err != nil {
		return nil, err
	}
	if !pairs.many && results[0].Undefined {
		return nil, results[0].Why
	}
	return q.list(pairs, results, locals), nil
}
