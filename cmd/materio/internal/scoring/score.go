// Package scoring is the command `materio score`.
package scoring

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.org/materio/cmd/materio/internal/console"
	"example.org/materio/fault"
	"example.org/materio/internal/outdir"
	"example.org/materio/internal/table"
	"example.org/materio/measure/task"
)

// Command returns the command, with a subcommand for each task.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "score TASK FILE --input COLUMN",
		Short: "Score a recording on held-out rows, beside its baseline and chance level",
		Example: "  materio score memory recording.csv --input voltage --delays 20\n" +
			"  materio score forecast recording.xlsx --input voltage --states 'I*' " +
			"--report forecast --save forecast.json\n" +
			"  materio score narma10 scans/ --input drive.txt\n" +
			"  materio score apply new.csv --readout forecast.json --out predictions.csv",
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}, // report a mistyped task, not its flags
	}
	var names []string
	for _, kind := range task.Kinds() {
		if !kind.Simulated {
			command.AddCommand(scoreTaskCommand(kind))
			names = append(names, kind.Name)
		}
	}
	command.AddCommand(applyCommand())
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("score needs a task; choose from %s", strings.Join(names, ", "))
		}
		return fmt.Errorf("%q is no task; %s", args[0], fault.Suggest(args[0], names))
	}
	command.Run = func(*cobra.Command, []string) {} // without it, cobra would print help and not check the arguments
	return command
}

// scoreRequest is what the command line asks of `materio score TASK`.
type scoreRequest struct {
	task.Kind
	task                      task.Task // a pointer to its settings
	file                      string
	columns                   recordingFlags
	protocol                  task.Protocol
	save, load, report        string
	asJSON, force, writeInput bool
}

// stimulusKeys are the settings that affect only the input that a task generates.
var stimulusKeys = []string{"rows", "low", "high", "period", "amplitude", "streams"}

func scoreTaskCommand(k task.Kind) *cobra.Command {
	about := strings.ToUpper(k.Help[:1]) + k.Help[1:]
	if k.Input != "" {
		about += "; for " + k.Input
	}
	q := &scoreRequest{Kind: k, task: k.New(), protocol: task.DefaultProtocol()}
	command := &cobra.Command{Use: k.Name + " FILE --input COLUMN", Short: about, Args: cobra.ExactArgs(1)}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&q.columns.Inputs, "input", nil,
		"the `COLUMN` that was fed to the material, or a file that holds only that")
	flags.StringVar(&q.columns.inputFile, "input-file", "", "the `FILE` that holds the input, if not the recording")
	q.columns.addStateFlags(command, "all others but time")
	usual := "1"
	if q.columns.findHolds = strings.Contains(k.Input, "random") || k.Name == "rank"; q.columns.findHolds {
		usual = "as long as the input is held"
	}
	flags.IntVar(&q.columns.samples, "samples", 0,
		"`N` rows belong to each input, and all are its states (default: "+usual+")")
	switch k.Name {
	case "regression":
		flags.StringArrayVar(&q.columns.Targets, "target", nil, "the `COLUMNS` to fit, as A,B,C")
	case "classify":
		flags.StringVar(&q.columns.Label, "label", "label", "the `COLUMN` that names each row's class")
		q.columns.addSequenceFlags(command)
	}
	console.AddSettingFlags(flags, q.task, "closed_loop", "limit", "pause", "reset")
	q.addProtocolFlags(flags)
	for _, key := range stimulusKeys {
		if flag := flags.Lookup(key); flag != nil {
			flag.Usage = "with --write-input: " + flag.Usage
		}
	}
	if flags.Lookup("rows") != nil || flags.Lookup("streams") != nil {
		flags.BoolVar(&q.writeInput, "write-input", false,
			"write this task's input to FILE, for use in the lab, instead of scoring")
	}
	flags.StringVar(&q.report, "report", "", "write report.html and its figures to the folder `DIR`")
	flags.BoolVar(&q.force, "force", false, "replace files that are there already")
	flags.BoolVar(&q.asJSON, "json", false, "print the result as JSON")
	console.AddLayoutFlags(command, &q.columns.layout)
	console.AddThreadsFlag(command, &q.protocol.Threads)
	command.RunE = func(command *cobra.Command, args []string) error {
		if q.file = args[0]; q.writeInput {
			return q.writeStimulus()
		}
		if err := q.check(flags); err != nil {
			return err
		}
		return q.run(command.Context())
	}
	return command
}

func (q *scoreRequest) addProtocolFlags(flags *pflag.FlagSet) {
	flags.Uint64Var(&q.protocol.Seed, "seed", q.protocol.Seed, "seed of the shuffle that gives the chance level")
	console.AddSettingFlags(flags, &q.protocol.Scoring, q.Ignores...)
	if q.Untrained {
		return
	}
	console.AddSettingFlags(flags, &q.protocol.Readout)
	if !q.Unsaved {
		flags.StringVar(&q.save, "save", "", "write the trained readout to `FILE.json`")
		flags.StringVar(&q.load, "readout", "", "score the readout saved in `FILE.json`, without training it again")
	}
}

// check reports the errors that can be found without reading the table.
func (q *scoreRequest) check(flags *pflag.FlagSet) error {
	switch idle := slices.IndexFunc(stimulusKeys, flags.Changed); {
	case idle >= 0:
		return fault.Inputf("--%s shapes only the input of --write-input; a recording brings its own, so leave it out",
			stimulusKeys[idle])
	case q.columns.Inputs == nil && q.columns.inputFile == "":
		return fault.Inputf("score %s needs --input COLUMN, the column that was fed to the material", q.Name)
	case q.Name == "regression" && q.columns.Targets == nil:
		return fault.Inputf("score regression needs --target COLUMN")
	case q.columns.Length < 0:
		return fault.Inputf("--length is %d; it must be at least 1", q.columns.Length)
	case flags.Changed("samples") && q.columns.samples < 1:
		return fault.Inputf("--samples is %d; it must be at least 1", q.columns.samples)
	case q.report != "" && !q.force && !outdir.Empty(q.report):
		return fault.Inputf("--report: %s holds other results or files; name a new folder, or add --force", q.report)
	}
	return console.CheckNewFile("--save", q.save, q.file, q.force)
}

func (q *scoreRequest) run(ctx context.Context) error {
	var saved *task.Saved
	if q.load != "" {
		var err error
		if saved, err = loadReadout(q.load); err != nil {
			return err
		} else if saved.Task != q.Name {
			return fault.Inputf("%s was trained for the task %q; score it with that task", q.load, saved.Task)
		}
		q.protocol.Trained = saved.Readout
	}
	var (
		r      labRecording
		result *task.Result
	)
	if err := q.columns.layout.Mapping(func(layout table.Layout) (err error) {
		q.columns.layout = layout
		if r, err = q.columns.read(q.file, saved); err != nil {
			return err
		}
		if err := console.CheckOutput("--save", q.save, q.columns.inputFile); err != nil {
			return err
		}
		if result, err = q.task.Score(ctx, r.Recording, q.protocol); err != nil {
			return fmt.Errorf("%s: %w", q.file, err)
		}
		return nil
	}); err != nil {
		return err
	}
	if saved != nil && !slices.Equal(saved.Outputs, result.Outputs) {
		return fault.Inputf("%s was trained for the outputs %q, and this scoring has %q; "+
			"use the settings that it was trained with", q.load, saved.Outputs, result.Outputs)
	}
	result.Notes = append(result.Remarks(), r.notes...)
	if len(r.Trials) > 1 {
		result.Details = append(result.Details, task.Detail{Name: "trials", Value: float64(len(r.Trials))})
	}
	return q.output(result)
}
