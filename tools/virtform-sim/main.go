// Command virtform-sim serves a simulated oVirt or Proxmox VE engine on loopback, until it
// is interrupted. It prints the variables that point a provider at it, and then "# ready".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
)

const usage = "usage: virtform-sim ovirt|proxmox [flags]"

type simulator interface {
	Env() map[string]string
	Close()
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "virtform-sim:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	sim, err := start(args, out)
	if err != nil {
		return err
	}
	defer sim.Close()
	var exports strings.Builder
	env := sim.Env()
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintf(&exports, "export %s=%s\n", name, shellWord(env[name]))
	}
	if _, err := fmt.Fprintf(out, "%s# ready\n", &exports); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func start(args []string, help io.Writer) (simulator, error) {
	var engine string
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		engine, args = args[0], args[1:]
	}
	var options server.Options
	flags := flag.NewFlagSet("virtform-sim", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	options.Bind(flags)
	inventory := flags.String("inventory", "",
		"Proxmox VE only: `recorded` starts with the guests of the recorded cluster")
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, _ = fmt.Fprintln(help, usage) // there is nowhere left to report a failure to print
		flags.SetOutput(help)
		flags.PrintDefaults()
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w\n%s", err, usage)
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q\n%s", flags.Arg(0), usage)
	case engine == "ovirt" && *inventory != "":
		return nil, errors.New("--inventory is for proxmox alone")
	case engine == "ovirt":
		return ovirt.New(ovirt.Options{Options: options})
	case engine == "proxmox":
		return proxmox.New(proxmox.Options{Options: options, Inventory: *inventory})
	}
	return nil, fmt.Errorf("the first argument must name an engine\n%s", usage)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes a value only where a shell needs it, as for the "!" in an API token.
func shellWord(value string) string {
	if plainWord.MatchString(value) {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}
