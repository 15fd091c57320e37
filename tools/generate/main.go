// Command generate writes the Go that follows from spec/ and
// generator_config.yml. It runs at the top of the checkout, offline.
//
//	generate                     everything
//	generate client [-all]       the requests and models that the Go source names, or all of them
//	generate schemas [REGEX]     the types, or those whose entry's name matches
//	generate operations [REGEX]  prints the functions of the operations whose method, path or name matches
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
	if stage != "" && stage != "client" && stage != "schemas" && stage != "operations" {
		return errors.New("usage: generate [client [-all] | schemas [REGEX] | operations [REGEX]]")
	}
	only, err := regexp.Compile(args[1])
	if err != nil {
		return err
	}
	for _, engine := range engines {
		switch stage {
		case "operations":
			err = printOperations(engine, only)
		case "client":
			err = client.Generate(root, engine, args[1] == "-all")
		default:
			// The client comes last, because it holds the signatures of the paths in the schemas.
			if err = generateSchemas(ctx, engine, only); err == nil && stage == "" {
				err = client.Generate(root, engine, false)
			}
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

func printOperations(engine string, only *regexp.Regexp) error {
	lines, err := client.Operations(root, engine)
	for _, line := range lines {
		if only.MatchString(line) {
			fmt.Println(line)
		}
	}
	return err
}
