// Command spec adds one version of an engine's API description to spec/.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/virtform/virtform/spec"
)

type options struct {
	root, engine, from, version string
}

func main() {
	var o options
	flag.StringVar(&o.root, "root", ".", "the checkout")
	flag.StringVar(&o.engine, "engine", "", "ovirt or proxmox")
	flag.StringVar(&o.from, "from", "", "the description: a file, gzipped or not, or an https URL")
	flag.StringVar(&o.version, "version", "", "the engine's version, such as 4.5.7, or a vendor's build, such as zvirt-4.4")
	flag.Parse()
	if err := run(context.Background(), o, os.Getenv, os.Stdout); err != nil {
		fmt.Fprintf(os.Stderr, "spec: %v\nNothing was changed.\n", err)
		os.Exit(1)
	}
}

func (o options) check() error {
	switch {
	case o.engine != "ovirt" && o.engine != "proxmox":
		return fmt.Errorf("ENGINE is %q: set it to ovirt or proxmox", o.engine)
	case o.from == "":
		return errors.New("FROM is not set: give the description's file or https URL")
	case !versionPattern.MatchString(o.version):
		return fmt.Errorf("VERSION is %q: give the engine's version, such as 4.5.7, or a vendor's build, such as zvirt-4.4", o.version)
	}
	return nil
}

func run(ctx context.Context, o options, getenv func(string) string, stdout io.Writer) error {
	if err := o.check(); err != nil {
		return err
	}
	old, err := spec.Read(o.root, o.engine)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := readSource(ctx, o, getenv)
	if err != nil {
		return err
	}
	added, err := convert(o, data)
	if err != nil {
		return err
	}
	union := merge(old, added, o.version)
	encoded, err := encode(union)
	if err != nil {
		return err
	}
	if err := validate(ctx, encoded); err != nil {
		return fmt.Errorf("the description does not convert to valid OpenAPI: %w", err)
	}
	return os.WriteFile(spec.File(o.root, o.engine), encoded, 0o644)
}

func convert(o options, data []byte) (*spec.Document, error) {
	if o.engine == "ovirt" {
		return convertOvirt(data)
	}
	overlay, err := readOverlay(o.root)
	if err != nil {
		return nil, err
	}
	return convertProxmox(data, overlay)
}
