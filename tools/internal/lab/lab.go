// Package lab runs the built programs as a user would: a simulator in its own
// process, and tofu in a scratch folder beside it.
package lab

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Lab is a running simulator and a folder for a configuration.
type Lab struct {
	// Dir holds the configuration and its state.
	Dir string
	// Env holds what the simulator exported, and more variables for tofu.
	Env map[string]string

	tofu      string
	simulator *exec.Cmd
}

// Start runs bin/virtform-sim for an engine. The flags may hold "{dir}" for the scratch folder.
func Start(ctx context.Context, tofu, engine string, flags ...string) (*Lab, error) {
	dir, err := os.MkdirTemp("", "virtform-"+engine)
	if err != nil {
		return nil, err
	}
	args := []string{engine}
	for _, flag := range flags {
		args = append(args, strings.ReplaceAll(flag, "{dir}", dir))
	}
	l := &Lab{Dir: dir, tofu: tofu, simulator: exec.CommandContext(ctx, filepath.Join("bin", "virtform-sim"), args...)}
	l.Env = map[string]string{
		"TF_CLI_CONFIG_FILE": filepath.Join(dir, "cli.tfrc"), "TF_IN_AUTOMATION": "1", "TF_INPUT": "0",
		"CHECKPOINT_DISABLE": "1",
	}
	if err = l.Write("cli.tfrc", ""); err == nil {
		err = l.awaitSimulator()
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Lab) awaitSimulator() error {
	l.simulator.Stderr = os.Stderr
	output, err := l.simulator.StdoutPipe()
	if err != nil {
		return err
	}
	if err := l.simulator.Start(); err != nil {
		return fmt.Errorf(`%w; run "make build" first`, err)
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if lines.Text() == "# ready" {
			return nil
		}
		if assignment, ok := strings.CutPrefix(lines.Text(), "export "); ok {
			name, value, _ := strings.Cut(assignment, "=")
			l.Env[name] = strings.Trim(value, "'")
		}
	}
	return errors.New("the simulator ended before it was ready")
}

// Close stops the simulator and removes the folder.
func (l *Lab) Close() {
	if l.simulator.Process != nil {
		if l.simulator.Process.Signal(os.Interrupt) != nil {
			_ = l.simulator.Process.Kill()
		}
		_ = l.simulator.Wait()
	}
	_ = os.RemoveAll(l.Dir)
}

// Write writes a file in the folder.
func (l *Lab) Write(name, content string) error {
	return os.WriteFile(filepath.Join(l.Dir, name), []byte(content), 0o600)
}

// Tofu prepares a tofu command.
func (l *Lab) Tofu(ctx context.Context, args ...string) *exec.Cmd {
	return l.Command(ctx, l.tofu, args...)
}

// Command prepares a command in the folder. It never sees the user's own engine variables, so
// it can reach nothing but the simulator.
func (l *Lab) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = l.Dir
	for _, variable := range os.Environ() {
		if prefix, _, _ := strings.Cut(variable, "_"); prefix != "OVIRT" && prefix != "PROXMOX" && prefix != "PM" {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	for name, value := range l.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Require writes the required_providers block.
func (l *Lab) Require(engine, source string) error {
	return l.Write("versions.tf", fmt.Sprintf("terraform {\n  required_providers {\n    %s = { source = %q }\n  }\n}\n",
		engine, source))
}
