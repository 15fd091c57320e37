// Command release builds a version for every platform, fills dist/ in the
// registries' format, and adds the version to a static registry and mirror
// site. `make release` runs it; see docs/releasing.md.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/virtform/virtform/internal/cli/atomicfile"
	"github.com/virtform/virtform/internal/cli/distribution"
	"github.com/virtform/virtform/internal/serve"
)

// job is one run of the command.
type job struct {
	version, platforms string
	dist, site, source string

	build  func(ctx context.Context, version, platforms string) (*build, error)
	getenv func(string) string
	log    io.Writer
}

func main() {
	j := job{dist: "dist", build: runGoReleaser, getenv: os.Getenv, log: os.Stdout}
	// The defaults come from the environment, which is how make passes its variables.
	flag.StringVar(&j.version, "version", "", "the version, such as 0.1.0")
	flag.StringVar(&j.platforms, "platforms", os.Getenv("PLATFORMS"),
		"build only these, such as linux/amd64,darwin/arm64")
	flag.StringVar(&j.site, "site", cmp.Or(os.Getenv("SITE"), filepath.Join(j.dist, "site")),
		"the site's folder, which may hold earlier releases")
	flag.StringVar(&j.source, "source", cmp.Or(os.Getenv("SOURCE"), serve.Namespace),
		"HOST/NAMESPACE of the providers' source addresses")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := j.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// run makes the release. It checks its input first, because the build takes minutes.
func (j job) run(ctx context.Context) error {
	version := strings.TrimPrefix(j.version, "v")
	if semver.Canonical("v"+version) != "v"+version {
		return fmt.Errorf("VERSION is %q: give three numbers, such as 0.1.0 or 0.2.0-rc1", j.version)
	}
	source, err := distribution.ParseSource(j.source)
	if err != nil {
		return fmt.Errorf("SOURCE: %w", err)
	}
	key, err := loadKey(ctx, j.getenv)
	if err != nil {
		return err
	}
	target := site{dir: j.site, source: source}
	if key == nil && target.isSigned() {
		return fmt.Errorf("%s holds signed releases, and its registry's users could not install an unsigned one; %s",
			j.site, keyAdvice)
	}
	built, err := j.build(ctx, version, j.platforms)
	if err != nil {
		return err
	}
	rel, err := assemble(ctx, version, built, key)
	if err != nil {
		return err
	}
	if err := target.add(rel); err != nil {
		return err
	}
	if err := writeDist(j.dist, rel.files()); err != nil {
		return err
	}
	j.summarize(rel)
	return nil
}

// writeDist replaces the previous release's files in dist, so that the folder holds exactly one release.
func writeDist(dist string, files []file) error {
	for _, pattern := range []string{"virtform*_*", distribution.Package("*_*")} {
		stale, _ := filepath.Glob(filepath.Join(dist, pattern)) // fails only on a bad pattern
		for _, path := range stale {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	for _, f := range files {
		if err := atomicfile.Write(filepath.Join(dist, f.name), f.data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (j job) summarize(rel *release) {
	_, _ = fmt.Fprintf(j.log, "Release %s: %d files in %s, and the registry and mirror site in %s.\n",
		rel.version, len(rel.files()), j.dist, j.site)
	if rel.key != nil {
		_, _ = fmt.Fprintf(j.log, "Signed with key %s.\n", rel.key.id)
		return
	}
	_, _ = fmt.Fprintf(j.log, "Not signed: there is no signing key. The site serves as a network mirror, "+
		"but init refuses an unsigned provider from a registry. To sign, %s.\n", keyAdvice)
}
