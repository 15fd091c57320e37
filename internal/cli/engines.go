package cli

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/cli/check"
	"github.com/virtform/virtform/internal/generic"
	ovirtengine "github.com/virtform/virtform/internal/ovirt/engine"
	ovirtfleet "github.com/virtform/virtform/internal/ovirt/fleet"
	ovirtprobe "github.com/virtform/virtform/internal/ovirt/probe"
	ovirt "github.com/virtform/virtform/internal/ovirt/provider"
	ovirtschemas "github.com/virtform/virtform/internal/ovirt/schemas"
	proxmoxfleet "github.com/virtform/virtform/internal/proxmox/fleet"
	proxmoxprobe "github.com/virtform/virtform/internal/proxmox/probe"
	proxmox "github.com/virtform/virtform/internal/proxmox/provider"
	proxmoxschemas "github.com/virtform/virtform/internal/proxmox/schemas"
)

// engine holds what the commands need for one kind of engine. Both functions read their settings from the
// provider's environment variables, and send no request.
type engine struct {
	name string
	// places lists the location filters of adopt that apply to this engine.
	places    []string
	adoptions map[string]generic.Adoption
	adopt     func(env environment, filter adopt.Filter, diags *diag.Diagnostics) adopt.Job
	probe     func(env environment, diags *diag.Diagnostics) check.Probe
}

var engines = []engine{
	{
		name: "ovirt", places: []string{"cluster"}, adoptions: ovirtschemas.Adoptions,
		adopt: func(env environment, filter adopt.Filter, diags *diag.Diagnostics) adopt.Job {
			client := connectOvirt(env, diags)
			fleet := &ovirtfleet.Fleet{Client: client, Tagged: len(filter.Tags) > 0}
			return adopt.Job{Fleet: fleet, Client: client}
		},
		probe: func(env environment, diags *diag.Diagnostics) check.Probe {
			return ovirtprobe.Probe{Client: connectOvirt(env, diags)}
		},
	},
	{
		name: "proxmox", places: []string{"node", "pool"}, adoptions: proxmoxschemas.Adoptions,
		adopt: func(env environment, _ adopt.Filter, diags *diag.Diagnostics) adopt.Job {
			client := proxmox.Connect(nil, env.version, env.getenv, diags)
			return adopt.Job{Fleet: proxmoxfleet.Fleet{Client: client}, Client: client}
		},
		probe: func(env environment, diags *diag.Diagnostics) check.Probe {
			return proxmoxprobe.Probe{Client: proxmox.Connect(nil, env.version, env.getenv, diags)}
		},
	},
}

func connectOvirt(env environment, diags *diag.Diagnostics) *ovirtengine.Client {
	client := ovirt.Connect(nil, env.version, env.getenv, diags)
	if client != nil {
		env.atExit(client.Close)
	}
	return client
}

// engineIn returns the engine that a command's only argument names.
func engineIn(args []string) (engine, error) {
	if len(args) != 1 {
		return engine{}, usageError{errors.New("name one engine: ovirt or proxmox")}
	}
	for _, e := range engines {
		if e.name == args[0] {
			return e, nil
		}
	}
	return engine{}, usageError{fmt.Errorf("unknown engine %q; use ovirt or proxmox", args[0])}
}
