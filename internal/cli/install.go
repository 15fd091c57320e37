package cli

import (
	"context"
	"flag"
	"fmt"

	"github.com/virtform/virtform/internal/cli/distribution"
	"github.com/virtform/virtform/internal/cli/install"
	"github.com/virtform/virtform/internal/serve"
)

func defineInstall(flags *flag.FlagSet) action {
	dir := flags.String("dir", "", "install into the mirror at `DIR`, not the one under your home")
	source := flags.String("source", serve.Namespace, "the providers' source address, as `HOST/NAMESPACE`")
	return func(_ context.Context, env environment, args []string) error {
		if len(args) > 0 {
			return usageError{fmt.Errorf("unexpected argument %q; give another directory with --dir", args[0])}
		}
		parsed, err := distribution.ParseSource(*source)
		if err != nil {
			return usageError{fmt.Errorf("--source: %w", err)}
		}
		mirror, err := install.MirrorDir(*dir, env.getenv)
		if err != nil {
			return err
		}
		in := install.Installation{Mirror: mirror, Source: parsed, Version: install.Version(env.version)}
		if err := in.CopyProviders(env.notef); err != nil {
			return err
		}
		env.notef("\nPut this in your configuration:\n\n")
		env.printf("%s", in.RequiredProviders())
		if *dir != "" {
			env.notef("\nThen run: tofu init -plugin-dir=%q\n", mirror)
		} else {
			env.notef("\nThen run tofu init or terraform init.\n")
		}
		return nil
	}
}
