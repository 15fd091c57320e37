// Package cli is the virtform command.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/virtform/virtform/internal/transport"
)

// command is one subcommand.
type command struct {
	name, summary string
	// arguments is what the usage line shows between the name and the flags.
	arguments string
	// define declares the flags, and returns the function that does the work.
	define func(flags *flag.FlagSet) action
}

// action runs a command with the arguments that are not flags.
type action func(ctx context.Context, env environment, args []string) error

// environment holds the parts of the process that a command may use.
type environment struct {
	version        string
	stdout, stderr io.Writer
	getenv         func(string) string
	// atExit registers work, such as a logout, for when the command has ended.
	atExit func(func(context.Context))
}

// printf writes to standard output. It ignores errors, so that a closed pipe does not stop a command halfway.
func (e environment) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(e.stdout, format, args...)
}

// notef writes progress and advice to standard error.
func (e environment) notef(format string, args ...any) { _, _ = fmt.Fprintf(e.stderr, format, args...) }

var commands = []command{
	{
		name:    "install",
		summary: "Install both providers where tofu init and terraform init find them",
		define:  defineInstall,
	},
	{
		name:      "adopt",
		summary:   "Write a configuration that imports the guests of an engine, or all that it has",
		arguments: "ovirt|proxmox --out DIR",
		define:    defineAdopt,
	},
	{
		name:      "check",
		summary:   "Test an engine and a login, and change nothing",
		arguments: "ovirt|proxmox",
		define:    defineCheck,
	},
	{
		name:      "review",
		summary:   "Show what a JSON plan does and what has drifted, and fail if that is denied",
		arguments: "FILE",
		define:    defineReview,
	},
}

// usageError is a mistake on the command line.
type usageError struct{ error }

// The exit statuses.
const (
	exitOK = iota
	exitFailed
	exitUsage
)

// Run runs the command line args, without the program's name, and returns the exit status.
func Run(ctx context.Context, args []string, version string, stdout, stderr io.Writer, getenv func(string) string) int {
	env := environment{version: version, stdout: stdout, stderr: stderr, getenv: transport.TrimVariables(getenv)}
	if len(args) == 0 {
		env.notef("%s", overview())
		return exitUsage
	}
	name, args := args[0], args[1:]
	switch name {
	case "version", "--version", "-version", "-v", "-V":
		env.printf("virtform %s\n", version)
		return exitOK
	case "help", "--help", "-help", "-h":
		if len(args) == 0 {
			env.printf("%s", overview())
			return exitOK
		}
		name, args = args[0], []string{"--help"}
	}
	for _, c := range commands {
		if c.name == name {
			return c.run(ctx, env, args)
		}
	}
	env.notef("virtform: unknown command %q\n\n%s", name, overview())
	return exitUsage
}

func (c command) run(ctx context.Context, env environment, args []string) int {
	var cleanups []func(context.Context)
	env.atExit = func(cleanup func(context.Context)) { cleanups = append(cleanups, cleanup) }
	defer func() {
		for _, cleanup := range cleanups {
			cleanup(ctx)
		}
	}()
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := c.define(flags)
	args, err := parse(flags, args)
	if err == nil {
		err = act(ctx, env, args)
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, flag.ErrHelp):
		env.printf("%s", c.usage(flags))
		return exitOK
	case errors.As(err, new(usageError)):
		env.notef("virtform %s: %v\nRun 'virtform %[1]s --help' for its usage.\n", c.name, err)
		return exitUsage
	}
	env.notef("virtform %s: %v\n", c.name, err)
	return exitFailed
}

// parse parses flags in any position, and returns the other arguments.
func parse(flags *flag.FlagSet, args []string) ([]string, error) {
	var others []string
	for {
		err := flags.Parse(args)
		if errors.Is(err, flag.ErrHelp) {
			return nil, err
		}
		if err != nil {
			return nil, usageError{err}
		}
		if flags.NArg() == 0 {
			return others, nil
		}
		others = append(others, flags.Arg(0))
		args = flags.Args()[1:]
	}
}

func overview() string {
	var rows []string
	for _, c := range commands {
		rows = append(rows, c.name+"\t"+c.summary)
	}
	rows = append(rows, "version\tPrint the version", "help\tShow this text, or a command's flags")
	return "virtform: OpenTofu and Terraform providers for oVirt and Proxmox VE.\n\n" +
		"Usage: virtform <command> [flags]\n\nCommands:\n" + columns(rows)
}

func (c command) usage(flags *flag.FlagSet) string {
	var rows []string
	flags.VisitAll(func(f *flag.Flag) {
		value, text := flag.UnquoteUsage(f)
		if f.DefValue != "" && f.DefValue != "false" {
			text += " (default " + f.DefValue + ")"
		}
		rows = append(rows, fmt.Sprintf("--%s %s\t%s", f.Name, value, text))
	})
	return fmt.Sprintf("%s.\n\nUsage: virtform %s [flags]\n\nFlags:\n%s",
		c.summary, strings.TrimSpace(c.name+" "+c.arguments), columns(rows))
}

// columns aligns rows whose cells are separated by tabs.
func columns(rows []string) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, "  "+row)
	}
	_ = table.Flush()
	return out.String()
}
