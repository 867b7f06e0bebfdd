// Package cli is the command line of materio.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"example.org/materio/cmd/materio/internal/console"
	"example.org/materio/cmd/materio/internal/estimating"
	"example.org/materio/cmd/materio/internal/scoring"
	"example.org/materio/fault"
	"example.org/materio/internal/capacity"
	"example.org/materio/internal/pool"
	"example.org/materio/internal/simd"
	"example.org/materio/internal/version"
)

// Main runs the program and returns its exit status: 0 on success, 2 for an error in the user's input, 1 otherwise.
func Main() int {
	ctx := withParentCancel(withSignalCancel(context.Background()))
	defer context.AfterFunc(ctx, quitIfSlow)()
	percent := debug.SetGCPercent(-1) // collecting garbage would take a fifth of a short command's time
	defer time.AfterFunc(50*time.Millisecond, func() {
		debug.SetGCPercent(percent)
		capacity.LimitGarbage()
	}).Stop()
	// Go exits with 2 on a panic, which here means invalid input.
	if err := cmp.Or(pool.Catch(func() error { return execute(ctx) }), console.Stdout.Err); err != nil {
		return fail(err)
	}
	return 0
}

func execute(ctx context.Context) error {
	root, understood := rootCommand(os.Args[1:]), false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		if understood = err == nil; !understood {
			return err
		}
		return simd.ErrSetting
	}
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err != nil && !understood && console.Stdout.Err == nil:
		return fault.Inputf("%w; see `%s --help`", err, command.CommandPath())
	case errors.Is(err, context.Canceled) && !errors.Is(err, errInterrupted):
		return errInterrupted
	}
	return err
}

// fail prints the error, and returns the exit status for it.
func fail(err error) int {
	fmt.Fprintln(os.Stderr, "materio:", err)
	if crash, crashed := errors.AsType[*pool.Crash](err); crashed {
		os.Stderr.Write(crash.Stack)
		return 1
	}
	if fault.IsInput(err) {
		return 2
	}
	return 1
}

var errInterrupted = errors.New("interrupted")

// commands returns the function that builds each command, by its name.
func commands() map[string]func() *cobra.Command {
	return map[string]func() *cobra.Command{
		"avalanches":    avalanchesCommand,
		"export":        exportCommand,
		"fit":           fitCommand,
		"info":          estimating.Command,
		"init":          initCommand,
		"keys":          keysCommand,
		"report":        reportCommand,
		"reproduce":     reproduceCommand,
		"run":           runCommand,
		"score":         scoring.Command,
		"differentiate": differentiateCommand,
		"train":         trainCommand,
		"twin":          twinCommand,
		"search":        searchCommand,
		"serve":         serveCommand,
		"sweep":         sweepCommand,
		"version":       versionCommand,
	}
}

// rootCommand builds only the command that args name, if they do: declaring every flag would slow the start by a fifth.
func rootCommand(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:           "materio",
		Short:         "Design, simulate and judge neuromorphic materials",
		Example:       "  materio run\n  materio init network && materio run network.toml",
		Version:       version.Number,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetOut(console.Stdout)
	if len(args) > 0 && commands()[args[0]] != nil {
		root.AddCommand(commands()[args[0]]())
		return root
	}
	for _, build := range commands() {
		root.AddCommand(build())
	}
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version and the instruction set in use",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { fmt.Fprintln(console.Stdout, version.Long()) },
	}
}
