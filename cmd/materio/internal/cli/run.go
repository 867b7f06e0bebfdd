package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.org/materio/cmd/materio/internal/console"
	"example.org/materio/experiment"
)

func runCommand() *cobra.Command {
	var (
		options  experiment.RunOptions
		settings []string
		asJSON   bool
	)
	command := &cobra.Command{
		Use:     "run [FILE]",
		Short:   "Run an experiment file, or the default experiment",
		Example: "  materio run\n  materio run network.toml --set network.wires=10000 --out big",
		Args:    cobra.MaximumNArgs(1),
	}
	console.AddSetFlag(command, &settings)
	console.AddThreadsFlag(command, &options.Threads)
	console.AddMNISTFlag(command, &options.MNIST)
	flags := command.Flags()
	flags.StringVar(&options.Out, "out", "", "the results folder `DIR` (default: a new one under results)")
	flags.BoolVar(&options.Force, "force", false, "write into a folder that holds other results or files")
	console.AddNoReportFlag(command, &options.NoReport)
	flags.BoolVar(&asJSON, "json", false, "print the summary as JSON")

	command.RunE = func(command *cobra.Command, args []string) error {
		document, err := console.ReadDocument(args, settings)
		if err != nil {
			return err
		}
		resolved, err := document.Resolve()
		if err != nil {
			return err
		}
		tidy, err := console.ChooseOut(&options.Out, console.Stem(args, experiment.DefaultStarter))
		if err != nil {
			return err
		}
		defer tidy()
		var clearBar func()
		options.Progress, clearBar = console.Progress("running")
		result, err := resolved.Run(command.Context(), options)
		clearBar()
		switch {
		case err != nil && result != nil:
			return fmt.Errorf("%w; %s holds the steps so far, marked as partial", errInterrupted, options.Out)
		case err != nil:
			return err
		case asJSON:
			return console.PrintJSON(&result.Summary)
		}
		console.PrintFacts(append(result.Page.Facts, console.ReportLocation(options.Out, options.NoReport)), result.Page.Warnings...)
		return nil
	}
	return command
}
