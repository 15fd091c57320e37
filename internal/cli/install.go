package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/virtform/virtform/internal/cli/atomicfile"
	"github.com/virtform/virtform/internal/cli/distribution"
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
		in := installation{source: parsed, version: installedVersion(env.version)}
		if in.mirror, err = mirrorAt(*dir, env.getenv); err != nil {
			return err
		}
		if err := in.copyProviders(env); err != nil {
			return err
		}
		env.notef("\nPut this in your configuration:\n\n")
		env.printf("%s", in.requiredProviders())
		if *dir != "" {
			env.notef("\nThen run: tofu init -plugin-dir=%q\n", in.mirror)
		} else {
			env.notef("\nThen run tofu init or terraform init.\n")
		}
		return nil
	}
}

// mirrorAt returns the chosen folder, or else one that both programs search
// without any configuration.
func mirrorAt(dir string, getenv func(string) string) (string, error) {
	if dir != "" {
		return filepath.Abs(dir)
	}
	variable, folder := "HOME", ".terraform.d"
	if runtime.GOOS == "windows" {
		variable, folder = "APPDATA", "terraform.d"
	}
	home := getenv(variable)
	if home == "" {
		return "", fmt.Errorf("%s is not set; set it, or give a directory with --dir", variable)
	}
	// Once ~/.terraform.d exists, OpenTofu stops reading its settings and logins
	// from the XDG folder. Those who keep them there get the XDG mirror.
	settings := getenv("XDG_CONFIG_HOME")
	if runtime.GOOS == "linux" && settings != "" && exists(filepath.Join(settings, "opentofu")) && !exists(filepath.Join(home, folder)) {
		return filepath.Join(cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "terraform", "plugins"), nil
	}
	return filepath.Join(home, folder, "plugins"), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// installation is one version of both providers in a filesystem mirror.
type installation struct {
	mirror  string
	source  distribution.Source
	version string
}

func (in installation) path(provider string) string {
	return filepath.Join(in.mirror, filepath.FromSlash(in.source.Address(provider)), in.version,
		runtime.GOOS+"_"+runtime.GOARCH, distribution.Executable(provider, in.version, runtime.GOOS))
}

// copyProviders copies this very program, which serves the provider that its
// file is named after. A link would break when virtform is removed.
func (in installation) copyProviders(env environment) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	replaced := false
	for _, provider := range distribution.Providers {
		old, err := os.ReadFile(in.path(provider))
		replaced = replaced || (!errors.Is(err, fs.ErrNotExist) && !bytes.Equal(old, program))
		if err := atomicfile.Write(in.path(provider), program, 0o755); err != nil {
			return fmt.Errorf("%w; give a directory that you can write to with --dir", err)
		}
		env.notef("Installed %s %s in %s\n", in.source.Address(provider), in.version, in.mirror)
	}
	if replaced {
		env.notef("\nThis replaced another build of %s. Where a .terraform.lock.hcl holds that build's checksum,\n"+
			"delete the provider's block from it and run init again.\n", in.version)
	}
	return nil
}

// requiredProviders names no version, so that the configuration outlives this
// build, except for a pre-release, which init takes only if asked by name.
func (in installation) requiredProviders() string {
	var out strings.Builder
	out.WriteString("terraform {\n  required_providers {\n")
	for _, provider := range distribution.Providers {
		fmt.Fprintf(&out, "    %s = {\n", provider)
		if strings.Contains(in.version, "-") {
			fmt.Fprintf(&out, "      source  = %q\n      version = %q\n", in.source.Address(provider), in.version)
		} else {
			fmt.Fprintf(&out, "      source = %q\n", in.source.Address(provider))
		}
		out.WriteString("    }\n")
	}
	out.WriteString("  }\n}\n")
	return out.String()
}
