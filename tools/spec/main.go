// Command spec adds one version of an engine's API description to spec/, and
// prints what changed. `make spec` runs it; see docs/regenerating.md.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/virtform/virtform/internal/cli/atomicfile"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/spec"
)

// job is one run of the command.
type job struct {
	root          string
	engine        engine
	from, version string

	getenv         func(string) string
	stdout, stderr io.Writer
}

func main() {
	j := job{getenv: transport.TrimVariables(os.Getenv), stdout: os.Stdout, stderr: os.Stderr}
	name := flag.String("engine", "", "ovirt or proxmox")
	flag.StringVar(&j.from, "from", "", "the description: a file, gzipped or not, or an https URL")
	flag.StringVar(&j.version, "version", "",
		"the engine's version, such as 4.5.7, or a vendor's build, such as zvirt-4.4")
	flag.StringVar(&j.root, "root", ".", "the checkout")
	flag.Parse()
	j.engine = engines[*name]
	if err := j.run(context.Background()); err != nil {
		fmt.Fprintf(os.Stderr, "spec: %v\nNothing was changed.\n", err)
		os.Exit(1)
	}
}

func (j job) check() error {
	switch {
	case j.engine.name == "":
		return errors.New("set ENGINE to ovirt or proxmox")
	case j.from == "":
		return fmt.Errorf("set FROM to the file or https URL of %s", j.engine.file)
	case !versionPattern.MatchString(j.version):
		return fmt.Errorf("VERSION is %q: give the engine's version, such as 4.5.7, or a vendor's build, such as zvirt-4.4",
			j.version)
	}
	return nil
}

// run does everything that can fail before it replaces the document.
func (j job) run(ctx context.Context) error {
	if err := j.check(); err != nil {
		return err
	}
	old, err := spec.Read(j.root, j.engine.name)
	if errors.Is(err, fs.ErrNotExist) {
		old = &spec.Document{}
	} else if err != nil {
		return err
	}
	doc, err := j.description(ctx)
	if err != nil {
		return fmt.Errorf("cannot use %s: %w", redacted(j.from), err)
	}
	union := merge(old, doc, j.version)
	encoded, err := encode(union)
	if err != nil {
		return err
	}
	if err := validate(ctx, encoded); err != nil {
		return fmt.Errorf("%s does not convert to valid OpenAPI: %w", redacted(j.from), err)
	}
	usedBy, err := readUsage(j.root, j.engine.name, union)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(spec.File(j.root, j.engine.name), encoded, 0o644); err != nil {
		return err
	}
	_, _ = io.WriteString(j.stdout, report(old, union, j.version, usedBy))
	return nil
}

// description reads the source and converts it.
func (j job) description(ctx context.Context) (*spec.Document, error) {
	data, err := j.readSource(ctx)
	if err != nil {
		return nil, err
	}
	doc, err := j.engine.convert(j.root, data)
	var syntax *json.SyntaxError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, &syntax) && strings.Contains(err.Error(), "unexpected end"):
		return nil, errors.New("it is truncated; fetch it again")
	case errors.As(err, new(overlayError)):
		return nil, err
	case errors.As(err, new(unknownShapeError)):
		return nil, fmt.Errorf("%w; if this is %s, tools/spec must learn that shape first", err, j.engine.file)
	case err != nil:
		return nil, fmt.Errorf("it is not %s: %w", j.engine.file, err)
	case len(doc.Paths) == 0:
		return nil, fmt.Errorf("it is not %s: it describes no operation", j.engine.file)
	}
	return doc, nil
}
