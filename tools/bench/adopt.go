package main

import (
	"archive/zip"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// adopt times "virtform adopt" on the simulator's own VMs, and leaves their state in the workspace.
func (t *trial) adopt(ctx context.Context) (err error) {
	if t.Env[meterTarget], err = filepath.Abs(t.ourBinary()); err != nil {
		return err
	}
	virtform := filepath.Join(filepath.Dir(t.Env[meterTarget]), "virtform")
	cmd := t.Command(ctx, virtform, "adopt", t.fleet.engine, "--out", ".")
	if t.fleet.adopt, err = t.timeCommand(cmd); err != nil {
		return err
	}
	t.fleet.adopt.usage = usageOf(cmd.ProcessState)
	t.fleet.adopt.coreCPU = 0

	// A saved plan holds the state that its imports made. Applying it would take hours; see largestApplied.
	if _, err := t.time(ctx, "plan", "-out=imports.plan"); err != nil {
		return err
	}
	plan, err := zip.OpenReader(filepath.Join(t.Dir, "imports.plan"))
	if err != nil {
		return err
	}
	defer plan.Close()
	state, err := fs.ReadFile(plan, "tfstate")
	return errors.Join(err, t.Write("terraform.tfstate", string(state)), os.Remove(filepath.Join(t.Dir, "imports.tf")))
}
