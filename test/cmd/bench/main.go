// Command bench measures the controller on embedded clusters. It prints a
// Markdown table on standard output, and its progress on standard error.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/configrev/configrev/test/bench"
)

func main() {
	opts := bench.Options{Progress: os.Stderr}
	// The global set has the flags of linked Kubernetes packages.
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Func("scenarios", "the `names` of the scenarios to run, separated by commas (default: all)", func(names string) error {
		opts.Scenarios = append(opts.Scenarios, strings.Split(names, ",")...)
		return nil
	})
	flags.Float64Var(&opts.Scale, "scale", 1, "multiplies every count of objects; the targets are meant for 1")
	flags.IntVar(&opts.Samples, "samples", 25, "how many single edits to time, for each kind of source")
	flags.IntVar(&opts.Rounds, "rounds", 15, "how many edits of the shared ConfigMap to time")
	flags.DurationVar(&opts.Flood, "flood", 35*time.Second, "how long a source keeps changing")
	flags.StringVar(&opts.Profiles, "profiles", "", "a `directory` for the controller's heap profile after each measured start, and its and the API server's CPU profiles during starts and large rolls")
	flags.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: make bench FLAGS='...'\n\nFlags:")
		flags.PrintDefaults()
		fmt.Fprintln(os.Stderr, "\nScenarios:")
		for _, s := range bench.Scenarios {
			fmt.Fprintf(os.Stderr, "  %-11s %s\n", s.Name, s.Summary)
		}
	}
	_ = flags.Parse(os.Args[1:]) // exits on an error
	if flags.NArg() > 0 {
		fail(fmt.Errorf("unexpected argument %q: choose scenarios with -scenarios", flags.Arg(0)))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	report, err := bench.Run(ctx, opts)
	stop()
	if len(report.Rows) > 0 {
		fmt.Print(report.Markdown())
	}
	if err != nil {
		fail(err)
	}
}

func fail(err error) {
	fmt.Fprintln(os.Stderr, "bench:", err)
	os.Exit(1)
}
