package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/cli/review"
	"github.com/virtform/virtform/internal/generic"
)

const howToSavePlan = "Save a JSON plan with:\n  tofu plan -out=tfplan\n  tofu show -json tfplan > plan.json"

// defineReview keeps exit status 1 for a denial. Every other failure is a usageError, so that a pipeline
// can tell the two apart.
func defineReview(flags *flag.FlagSet) action {
	format := flags.String("format", "text", "print the report in this `FORM`: text, markdown or json")
	var denyLists []string
	flags.Func("deny", "exit with 1 if the plan has anything in this `LIST`: "+
		review.JoinCategories(review.Categories)+", all or none (default data-loss)", func(list string) error {
		denyLists = append(denyLists, list)
		return nil
	})
	return func(ctx context.Context, env environment, args []string) error {
		denied, err := review.ParseCategories(denyLists)
		render := review.Formats[strings.ToLower(strings.TrimSpace(*format))]
		switch {
		case err != nil:
			return usageError{err}
		case render == nil:
			return usageError{fmt.Errorf("--format does not know %q; it takes text, markdown or json", *format)}
		case len(args) == 0:
			return usageError{errors.New("name a JSON plan, or - for standard input. " + howToSavePlan)}
		case len(args) > 1:
			return usageError{fmt.Errorf("name one file, not %q; a list for --deny has commas and no spaces", args)}
		}
		// Decoding a large plan makes much garbage beside a small heap.
		debug.SetGCPercent(300)
		report, err := reviewUntilInterrupted(ctx, args[0])
		if err != nil {
			return usageError{err}
		}
		report.Deny(denied)
		if _, err := io.WriteString(env.stdout, render(report)); err != nil {
			return usageError{fmt.Errorf("writing the report: %w", err)}
		}
		if len(report.Denied) > 0 {
			return errors.New("denied: " + review.JoinCategories(report.Denied))
		}
		return nil
	}
}

// reviewUntilInterrupted obeys Ctrl-C, which does not end a read from a terminal or a pipe.
func reviewUntilInterrupted(ctx context.Context, path string) (*review.Report, error) {
	var report *review.Report
	done := make(chan error, 1)
	go func() {
		var err error
		report, err = reviewFile(path)
		done <- err
	}()
	select {
	case err := <-done:
		return report, err
	case <-ctx.Done():
		return nil, errors.New("interrupted")
	}
}

func reviewFile(path string) (*review.Report, error) {
	input, name := os.Stdin, "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%w. %s", err, howToSavePlan)
		}
		defer file.Close()
		input, name = file, path
	}
	var catalogs []*generic.Catalog
	for _, provider := range providers.All() {
		catalogs = append(catalogs, provider.Catalog)
	}
	report, err := review.Read(input, catalogs...)
	if err != nil {
		return nil, fmt.Errorf("cannot review %s: %w. %s", name, err, howToSavePlan)
	}
	return report, nil
}
