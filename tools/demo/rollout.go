package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"text/tabwriter"

	"github.com/virtform/virtform/internal/sim/database"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/proxmox"
)

const guide = "docs/guides/golden-images.md"

// simulated is an engine with the guide's databases. It runs in this process, because only there can the
// health checks see what is on a disk.
type simulated struct {
	fleet *database.Fleet
	env   map[string]string
	close func()
}

func simulateOvirt() (simulated, error) {
	sim, err := ovirt.New(ovirt.Options{})
	if err != nil {
		return simulated{}, err
	}
	return simulated{database.OnOvirt(sim), sim.Env(), sim.Close}, nil
}

func simulateProxmox() (simulated, error) {
	sim, err := proxmox.New(proxmox.Options{})
	if err != nil {
		return simulated{}, err
	}
	return simulated{database.OnProxmox(sim), sim.Env(), sim.Close}, nil
}

// rollout is the second part of the demo.
type rollout struct {
	demo
	fleet *database.Fleet
	// vms holds the VMs as the last step left them.
	vms []database.VM
}

func (d demo) rollOutImages(ctx context.Context) error {
	engine, err := d.simulate()
	if err != nil {
		return err
	}
	defer engine.close()
	defer engine.fleet.Close()
	maps.Copy(d.Env, engine.env)
	r := &rollout{demo: d, fleet: engine.fleet}
	return runSteps(ctx, []step{
		{"Day two: three database VMs from an image, as in " + guide, r.create},
		{"Change one line, the image: the VMs are rebuilt one at a time", r.goodImage},
		{"An image that does not come up: one VM tries it and goes back", r.badImage},
	})
}

func (r *rollout) create(ctx context.Context) error {
	page, err := os.ReadFile(guide)
	if err != nil {
		return err
	}
	block := regexp.MustCompile("```terraform\nterraform {\n[^`]*?/" + r.engine + "\" }\n  }\n}\n\n([^`]*)```")
	match := block.FindSubmatch(page)
	if match == nil {
		return errors.New("the guide has no configuration for this engine")
	}
	override := r.fleet.Override(r.vmType)
	if err := errors.Join(r.Write("main.tf", string(match[1])), r.Write("override.tf", override)); err != nil {
		return err
	}
	fmt.Printf("\n%s\n# This demo answers for each database, according to the image that its VM booted.\n%s\n",
		match[1], override)
	if err := r.apply(ctx, "db-1.0", succeeded); err != nil {
		return err
	}
	r.fleet.TakeHistory()
	return r.showVMs()
}

func (r *rollout) goodImage(ctx context.Context) error {
	const image = "db-1.1"
	before := r.vms
	if err := r.apply(ctx, image, succeeded); err != nil {
		return err
	}
	history := r.showHistory()
	if err := errors.Join(r.showVMs(), database.CheckRollout(before, r.vms, history, image)); err != nil {
		return err
	}
	fmt.Println("\nEach VM kept its id, MAC address and data disk, and went down only while the others answered.")
	return nil
}

func (r *rollout) badImage(ctx context.Context) error {
	before := r.vms
	if err := r.apply(ctx, database.BadImage, failed); err != nil {
		return err
	}
	history := r.showHistory()
	if err := errors.Join(r.showVMs(), database.CheckRollback(before, r.vms, history)); err != nil {
		return err
	}
	fmt.Println("\nThe apply failed, as it should. One VM is back on its old boot disk, and the others never went down.")
	return nil
}

func (r *rollout) apply(ctx context.Context, image string, status int) error {
	variables := r.fleet.Variables(image)
	fmt.Printf("$ cat terraform.tfvars\n%s", variables)
	if err := r.Write("terraform.tfvars", variables); err != nil {
		return err
	}
	return r.tofu(status, "apply", "-auto-approve")(ctx)
}

func (r *rollout) showHistory() []string {
	history := r.fleet.TakeHistory()
	fmt.Println("\nWhat the health checks saw, in order:")
	for _, event := range history {
		fmt.Println("  " + event)
	}
	return history
}

func (r *rollout) showVMs() error {
	r.vms = r.fleet.VMs()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\nVM\tIMAGE\tRUNNING\tBOOTS\tID\tMAC\tDATA DISK") // Flush reports errors.
	for _, vm := range r.vms {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%t\t%d\t%s\t%s\t%s\n",
			vm.Name, vm.Image, vm.Running, vm.Boots, vm.ID, vm.MAC, vm.DataDisk)
	}
	return table.Flush()
}
