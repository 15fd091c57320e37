// Command demo shows the providers on a simulator, with real tofu. It applies the
// manual's example of a VM, changes the VM behind the provider's back, repairs
// it and destroys it. Then it rolls a good and a bad image through three VMs.
// It runs at the top of the checkout, after "make build".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/virtform/virtform/tools/internal/lab"
)

func main() {
	tofu := flag.String("tofu", "tofu", "the tofu or terraform `program`")
	engine := flag.String("engine", "ovirt", "ovirt or proxmox")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *tofu, *engine)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

// These are tofu's exit statuses. Only "plan -detailed-exitcode" exits with hasChanges.
const (
	succeeded  = 0
	failed     = 1
	hasChanges = 2
)

type demo struct {
	*lab.Lab
	engine string
	script
}

func run(ctx context.Context, tofu, engine string) error {
	s, ok := scripts[engine]
	if !ok {
		return fmt.Errorf("ENGINE is %q; use ovirt or proxmox", engine)
	}
	heading("Start the " + engine + " simulator")
	l, err := lab.Start(ctx, tofu, engine)
	if err != nil {
		return err
	}
	defer l.Close()
	d := demo{l, engine, s}
	err = runSteps(ctx, []step{
		{"Install the provider, and take " + s.example, d.prepare},
		{"Apply", d.tofu(succeeded, "apply", "-auto-approve")},
		{"The VM's address", d.tofu(succeeded, "output")},
		{"Plan again: nothing to do", d.tofu(succeeded, "plan", "-detailed-exitcode")},
		{"Someone changes the VM by hand", func(ctx context.Context) error { return s.drift(ctx, l.Env) }},
		{"The plan shows the drift", d.tofu(hasChanges, "plan", "-detailed-exitcode", "-out=repair.tfplan")},
		{"Repair it in place", d.tofu(succeeded, "apply", "repair.tfplan")},
		{"Plan again: nothing to do", d.tofu(succeeded, "plan", "-detailed-exitcode")},
		{"Destroy", d.tofu(succeeded, "destroy", "-auto-approve")},
	})
	if err != nil {
		return err
	}
	return d.rollOutImages(ctx)
}

type step struct {
	title string
	run   func(context.Context) error
}

func runSteps(ctx context.Context, steps []step) error {
	for _, step := range steps {
		heading(step.title)
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.title, err)
		}
	}
	return nil
}

func heading(title string) { fmt.Printf("\n==> %s\n", title) }

func (d demo) prepare(ctx context.Context) error {
	example, err := os.ReadFile(d.example)
	if err != nil {
		return err
	}
	mirror := filepath.Join(d.Dir, "mirror")
	install := exec.CommandContext(ctx, filepath.Join("bin", "virtform"), "install", "--dir", mirror)
	if output, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	source := "registry.local/virtform/" + d.engine
	if err := errors.Join(d.Write("main.tf", string(example)), d.Require(d.engine, source)); err != nil {
		return err
	}
	if output, err := d.Tofu(ctx, "init", "-plugin-dir", mirror).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	fmt.Printf("\n%s", example)
	return nil
}

// tofu returns the step that runs a command and expects an exit status.
func (d demo) tofu(status int, args ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		fmt.Println("$ tofu", strings.Join(args, " "))
		if out, err := os.Stdout.Stat(); err != nil || out.Mode()&os.ModeCharDevice == 0 {
			args = append([]string{args[0], "-no-color"}, args[1:]...)
		}
		cmd := d.Tofu(ctx, args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); cmd.ProcessState == nil {
			return err
		}
		if got := cmd.ProcessState.ExitCode(); got != status {
			return fmt.Errorf("tofu exited with %d, not %d", got, status)
		}
		return nil
	}
}
