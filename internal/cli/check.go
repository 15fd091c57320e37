package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/cli/check"
)

const defaultSample = 10

func defineCheck(flags *flag.FlagSet) action {
	sample := flags.Int("sample", defaultSample, "read up to `N` objects of each kind one by one")
	strict := flags.Bool("strict", false, "fail on warnings and notes too")
	verbose := flags.Bool("verbose", false,
		"add each error's own text on standard error; it may name hosts and objects")
	return func(ctx context.Context, env environment, args []string) error {
		e, err := engineIn(args)
		if err != nil {
			return err
		}
		if *sample < 1 {
			return usageError{errors.New("--sample must be at least 1")}
		}
		withheld := false
		report := &check.Report{Printf: env.printf, Cause: func(cause error) {
			withheld = !*verbose
			if *verbose {
				env.notef("      %v\n", cause)
			}
		}}
		env.printf("virtform %s (%s/%s), check %s\n", env.version, runtime.GOOS, runtime.GOARCH, e.name)
		e.check(ctx, env, report, *sample)
		if withheld && report.Failures > 0 {
			env.notef("--verbose adds each error's own text, which is not safe to publish.\n")
		}
		tally := fmt.Sprintf("failures: %d, warnings and notes: %d", report.Failures, report.Remarks)
		if report.Failures > 0 || *strict && report.Remarks > 0 {
			return errors.New("failed; " + tally)
		}
		env.printf("Passed; %s\n", tally)
		return nil
	}
}

func (e engine) check(ctx context.Context, env environment, report *check.Report, sample int) {
	var diags diag.Diagnostics
	probe := e.probe(env, &diags)
	if diags.HasError() {
		// Only the summary is safe to publish, because a detail may quote a setting.
		for _, d := range diags.Errors() {
			report.Fail("settings", errors.New(d.Detail()), "%s", d.Summary())
		}
		profile := probe.Profile()
		env.notef("The check needs %s, and %s.\n", profile.Address, profile.Login)
		return
	}
	// The only warning that a provider reports about its variables is that TLS is not verified.
	unverified := diags.WarningsCount() > 0
	check.Check{Probe: probe, Report: report, Getenv: env.getenv, Unverified: unverified, Sample: sample}.Run(ctx)
}
