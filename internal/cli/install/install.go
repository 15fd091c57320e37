// Package install copies both providers into a filesystem mirror, where init finds them.
package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/virtform/virtform/internal/cli/atomicfile"
	"github.com/virtform/virtform/internal/cli/distribution"
)

// MirrorDir returns the directory to install into. If dir is empty, it picks one that both OpenTofu and
// Terraform search without any configuration.
func MirrorDir(dir string, getenv func(string) string) (string, error) {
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
	// Once ~/.terraform.d exists, OpenTofu stops reading its settings and logins from the XDG directory. Users
	// who keep them there therefore get the XDG mirror.
	settings := getenv("XDG_CONFIG_HOME")
	usesXDG := runtime.GOOS == "linux" && settings != "" && exists(filepath.Join(settings, "opentofu"))
	if usesXDG && !exists(filepath.Join(home, folder)) {
		data := cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
		return filepath.Join(data, "terraform", "plugins"), nil
	}
	return filepath.Join(home, folder, "plugins"), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Installation is one version of both providers in a filesystem mirror.
type Installation struct {
	Mirror  string
	Source  distribution.Source
	Version string
}

// Path returns the path of a provider's executable in the mirror.
func (in Installation) Path(provider string) string {
	return filepath.Join(in.Mirror, filepath.FromSlash(in.Source.Address(provider)), in.Version,
		runtime.GOOS+"_"+runtime.GOARCH, distribution.Executable(provider, in.Version, runtime.GOOS))
}

// CopyProviders copies the running executable once for each provider; it serves the provider that its file is
// named after. A link would break when virtform is removed. Progress is reported to notef.
func (in Installation) CopyProviders(notef func(format string, args ...any)) error {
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
		old, err := os.ReadFile(in.Path(provider))
		replaced = replaced || (!errors.Is(err, fs.ErrNotExist) && !bytes.Equal(old, program))
		if err := atomicfile.Write(in.Path(provider), program, 0o755); err != nil {
			return fmt.Errorf("%w; give a directory that you can write to with --dir", err)
		}
		notef("Installed %s %s in %s\n", in.Source.Address(provider), in.Version, in.Mirror)
	}
	if replaced {
		notef("\nThis replaced another build of %s. Where a .terraform.lock.hcl holds that build's checksum,\n"+
			"delete the provider's block from it and run init again.\n", in.Version)
	}
	return nil
}

// RequiredProviders returns the block for the user's configuration. It has no version constraint, so that it
// keeps working with later builds. A pre-release is the exception, because init selects one only by exact
// version.
func (in Installation) RequiredProviders() string {
	var out strings.Builder
	out.WriteString("terraform {\n  required_providers {\n")
	for _, provider := range distribution.Providers {
		fmt.Fprintf(&out, "    %s = {\n", provider)
		if strings.Contains(in.Version, "-") {
			fmt.Fprintf(&out, "      source  = %q\n      version = %q\n", in.Source.Address(provider), in.Version)
		} else {
			fmt.Fprintf(&out, "      source = %q\n", in.Source.Address(provider))
		}
		out.WriteString("    }\n")
	}
	out.WriteString("  }\n}\n")
	return out.String()
}
