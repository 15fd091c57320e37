package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/cli/distribution"
	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/serve"
)

// adoptOptions holds the flags of adopt.
type adoptOptions struct {
	out, source   string
	force, dryRun bool
	types         []string
	flags         *flag.FlagSet
	filter        adopt.Filter
}

func defineAdopt(flags *flag.FlagSet) action {
	a := &adoptOptions{flags: flags, filter: adopt.Filter{Places: map[string][]string{}}}
	flags.StringVar(&a.out, "out", "", "add the resources to the files in `DIR`")
	flags.BoolVar(&a.force, "force", false, "also rewrite the chosen resources that an earlier run wrote")
	flags.BoolVar(&a.dryRun, "dry-run", false, "list what the engine has and the directory lacks, and write nothing")
	flags.StringVar(&a.source, "source", serve.Namespace, "the provider's source address, as `HOST/NAMESPACE`")
	repeatable := func(name, usage string, add func(string) error) {
		flags.Func(name, usage+" (repeatable)", func(value string) error {
			if value == "" {
				return errors.New("it is empty")
			}
			return add(value)
		})
	}
	repeatable("name", "only guests whose name matches `PATTERN`, such as 'web-*'", func(pattern string) error {
		a.filter.Names = append(a.filter.Names, pattern)
		return generic.CheckPattern(pattern)
	})
	repeatable("exclude", "leave out what has a name, type or address like `PATTERN`", func(pattern string) error {
		a.filter.Excludes = append(a.filter.Excludes, pattern)
		return generic.CheckPattern(pattern)
	})
	repeatable("types", "adopt this `LIST` of types, or all, instead of the guests", func(list string) error {
		items := strings.Fields(strings.ReplaceAll(list, ",", " "))
		if len(items) == 0 {
			return errors.New("it is empty")
		}
		a.types = append(a.types, items...)
		return nil
	})
	repeatable("tag", "only guests with this `TAG`", func(tag string) error {
		a.filter.Tags = append(a.filter.Tags, tag)
		return nil
	})
	for _, e := range engines {
		for _, place := range e.places {
			usage := fmt.Sprintf("%s: only guests of this `%s`", e.name, strings.ToUpper(place))
			repeatable(place, usage, func(name string) error {
				a.filter.Places[place] = append(a.filter.Places[place], name)
				return nil
			})
		}
	}
	return a.run
}

func (a *adoptOptions) run(ctx context.Context, env environment, args []string) error {
	e, err := engineIn(args)
	if err != nil {
		return err
	}
	source, err := a.validate(e)
	if err != nil {
		return usageError{err}
	}
	provider := providers.All()[slices.IndexFunc(providers.All(), func(p providers.Provider) bool {
		return p.Name == e.name
	})]
	types, err := adopt.ParseTypes(provider.Catalog, e.adoptions, a.types)
	if err != nil {
		return usageError{fmt.Errorf("--types: %w", err)}
	}
	var diags diag.Diagnostics
	job := e.adopt(env, a.filter, &diags)
	if diags.HasError() {
		return adopt.ErrorIn(diags)
	}
	for _, warning := range diags {
		env.notef("Warning: %s\n", warning.Summary())
	}
	job.Provider, job.Catalog, job.Adoptions = provider.New(env.version, env.getenv), provider.Catalog, e.adoptions
	job.Name, job.Source = e.name, source.Address(e.name)
	a.flags.Visit(func(f *flag.Flag) { job.NewSource = job.NewSource || f.Name == "source" })
	job.Dir, job.Types, job.Filter = a.out, types, a.filter
	job.Force, job.DryRun = a.force, a.dryRun
	job.Notef = env.notef
	report, err := job.Run(ctx)
	switch {
	case errors.Is(err, adopt.ErrNothing):
		env.notef("%s", report.LeftOut())
		return err
	case err != nil:
		return err
	case a.dryRun:
		env.printf("%s", columns(report.Lacking))
		env.notef("%s lacks %d objects. Nothing was written.\n%s", a.out, len(report.Lacking), report.LeftOut())
	default:
		a.summarize(env, report)
	}
	for _, warning := range report.Warnings {
		env.notef("Warning: %s\n", warning)
	}
	return nil
}

func (a *adoptOptions) summarize(env environment, report adopt.Report) {
	env.printf("Wrote %d resources to %s\n", report.Written, a.out)
	if report.Written > 0 {
		env.printf("There, run tofu init and tofu plan. The plan should import them and change nothing.\n")
	}
	if report.Held > 0 {
		env.printf("%d more were there already, and are left as they are.\n", report.Held)
	}
	if report.Rewritten > 0 {
		env.printf("%d were there already, and were written again without your edits.\n", report.Rewritten)
	}
	if report.Variables > 0 {
		env.printf("%d secrets became variables, which are used only to create an object again.\n", report.Variables)
	}
	if len(report.Required) > 0 {
		env.printf("Set these before the plan: %s\n", strings.Join(report.Required, ", "))
	}
	env.printf("%s", report.LeftOut())
}

func (a *adoptOptions) validate(e engine) (distribution.Source, error) {
	if a.out == "" {
		return distribution.Source{}, errors.New("give the directory for the files with --out")
	}
	for place := range a.filter.Places {
		if !slices.Contains(e.places, place) {
			options := strings.Join(e.places, " or --")
			return distribution.Source{}, fmt.Errorf("--%s does not fit %s; use --%s", place, e.name, options)
		}
	}
	source, err := distribution.ParseSource(a.source)
	if err != nil {
		return source, fmt.Errorf("--source: %w", err)
	}
	return source, nil
}
