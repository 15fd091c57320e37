// Command generate writes the Go that follows from spec/ and
// generator_config.yml. It runs at the top of the checkout, offline.
//
//	generate                  everything
//	generate client           the engines' HTTP clients
//	generate schemas [REGEX]  the types, or those whose entry's name matches
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/virtform/virtform/tools/generate/client"
	"github.com/virtform/virtform/tools/generate/model"
	"github.com/virtform/virtform/tools/generate/schemas"
)

const root = "."

var engines = []string{"ovirt", "proxmox"}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	args = append(args, "", "")
	stage := args[0]
	if stage != "" && stage != "client" && stage != "schemas" {
		return errors.New("usage: generate [client | schemas [REGEX]]")
	}
	only, err := regexp.Compile(args[1])
	if err != nil {
		return err
	}
	for _, engine := range engines {
		if stage != "schemas" {
			err = client.Generate(root, engine)
		}
		if stage != "client" && err == nil {
			err = generateSchemas(ctx, engine, only)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func generateSchemas(ctx context.Context, engine string, only *regexp.Regexp) error {
	p, err := model.Load(root, engine)
	if err != nil {
		return err
	}
	for _, name := range p.Undescribed {
		if label, _, _ := strings.Cut(name, ":"); only.MatchString(strings.TrimPrefix(label, "data.")) {
			fmt.Printf("note: spec/%s/descriptions has no text for %s\n", engine, name)
		}
	}
	return schemas.Generate(ctx, root, p, only)
}
