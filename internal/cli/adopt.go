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
	"github.com/virtform/virtform/internal/serve"
)

// adoptOptions holds the flags of adopt.
type adoptOptions struct {
	out, source string
	force       bool
	filter      adopt.Filter
}

func defineAdopt(flags *flag.FlagSet) action {
	a := &adoptOptions{filter: adopt.Filter{Places: map[string][]string{}}}
	flags.StringVar(&a.out, "out", "", "write the files into `DIR`")
	flags.BoolVar(&a.force, "force", false, "overwrite files of the same names")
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
		return adopt.CheckPattern(pattern)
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
	if err := adopt.CheckFolder(a.out, a.force); err != nil {
		return err
	}
	var diags diag.Diagnostics
	job := e.adopt(env, a.filter, &diags)
	if diags.HasError() {
		return adopt.ErrorIn(diags)
	}
	for _, warning := range diags {
		env.notef("Warning: %s\n", warning.Summary())
	}
	job.Name = e.name
	job.Source = source.Address(e.name)
	job.Filter = a.filter
	job.Notef = env.notef
	files, count, err := job.Run(ctx)
	if err != nil {
		return err
	}
	if err := files.Write(a.out, a.force); err != nil {
		return err
	}
	env.printf("Wrote %d resources to %s\n", count, a.out)
	env.printf("There, run tofu init and tofu plan. The plan should import them and change nothing.\n")
	return nil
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
