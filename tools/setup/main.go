// Command setup prints the path of a program that the project's make targets
// need. It takes the one on PATH, or else installs a pinned version under
// .tools/ in the current directory. It needs only the standard library, so it
// starts quickly in a fresh clone.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// program is a pinned program and the places that it can come from.
type program struct {
	name, version string
	condaPackage  string
	// releases is the URL of its release archives, without the version at its end. goPackage serves if it has none.
	releases, goPackage string
	// substitute is a program on PATH that serves if nothing can be installed.
	substitute string
	// ignorePath is true if the tests need this very version, so that the one on PATH does not serve.
	ignorePath bool
}

var programs = []program{
	{
		name: "tofu", version: "1.11.5", condaPackage: "opentofu",
		releases: "https://github.com/opentofu/opentofu/releases/download/v", substitute: "terraform",
	},
	{
		name: "terraform", version: "1.15.5", condaPackage: "terraform",
		releases: "https://releases.hashicorp.com/terraform/", ignorePath: true,
	},
	{
		name: "golangci-lint", version: "2.12.2", condaPackage: "golangci-lint",
		goPackage: "github.com/golangci/golangci-lint/v2/cmd/golangci-lint",
	},
	{
		name: "goreleaser", version: "2.11.2", condaPackage: "goreleaser",
		goPackage: "github.com/goreleaser/goreleaser/v2",
	},
}

// installTimeout leaves room for compiling a large program on a small machine.
const installTimeout = 20 * time.Minute

func main() {
	for _, p := range programs {
		if len(os.Args) != 2 || os.Args[1] != p.name {
			continue
		}
		path, err := p.find(context.Background(), ".tools", os.Stderr)
		if err != nil {
			fmt.Fprintln(os.Stderr, "setup:", err)
			os.Exit(1)
		}
		fmt.Println(path)
		return
	}
	fmt.Fprintln(os.Stderr, "usage: go run ./tools/setup tofu|terraform|golangci-lint|goreleaser")
	os.Exit(2)
}

// find returns the program's absolute path, installing it under toolsDir if it must.
func (p program) find(ctx context.Context, toolsDir string, log io.Writer) (string, error) {
	if path, err := exec.LookPath(p.name); err == nil && !p.ignorePath {
		return filepath.Abs(path)
	}
	dir, err := filepath.Abs(filepath.Join(toolsDir, p.name+"-"+p.version))
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "bin", p.executable())
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	_, _ = fmt.Fprintf(log, "Installing %s %s in %s\n", p.name, p.version, dir)
	if err = p.install(ctx, dir); err == nil {
		return path, nil
	}
	if substitute, missing := exec.LookPath(p.substitute); missing == nil {
		_, _ = fmt.Fprintf(log, "Using %s, since %s could not be installed:\n%v\n", substitute, p.name, err)
		return filepath.Abs(substitute)
	}
	return "", fmt.Errorf("cannot install %s %s; install it yourself as %s:\n%w", p.name, p.version, path, err)
}

func (p program) executable() string {
	if runtime.GOOS == "windows" {
		return p.name + ".exe"
	}
	return p.name
}

// install tries each source in turn, and leaves the program in dir/bin.
func (p program) install(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	var sources []installer
	if _, err := exec.LookPath("micromamba"); err == nil {
		sources = append(sources, p.fromConda)
	}
	if p.releases != "" {
		sources = append(sources, p.fromRelease)
	} else {
		sources = append(sources, p.fromSource)
	}
	var failures error
	for _, source := range sources {
		err := p.stage(ctx, source, dir)
		if err == nil {
			return nil
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// installer puts a program into prefix/bin. The prefix does not exist yet.
type installer func(ctx context.Context, prefix string) error

// stage installs beside dir and then renames, so that neither an interrupted
// run nor a parallel one sees half a program.
func (p program) stage(ctx context.Context, source installer, dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, "bin"), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(dir, "staging")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	prefix := filepath.Join(work, "prefix")
	if err := source(ctx, prefix); err != nil {
		return err
	}
	return os.Rename(filepath.Join(prefix, "bin", p.executable()), filepath.Join(dir, "bin", p.executable()))
}

func (p program) fromConda(ctx context.Context, prefix string) error {
	return run(exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
		"-c", "conda-forge", p.condaPackage+"="+p.version))
}

func (p program) fromSource(ctx context.Context, prefix string) error {
	cmd := exec.CommandContext(ctx, "go", "install", p.goPackage+"@v"+p.version)
	cmd.Env = append(os.Environ(), "GOBIN="+filepath.Join(prefix, "bin"))
	return run(cmd)
}

func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
