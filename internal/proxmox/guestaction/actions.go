// Package guestaction serves the Terraform actions on a VM or a container. Package actions holds what they
// share with oVirt's.
package guestaction

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/guest/actions"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/snapshot"
)

const lowestGuestID = 100

// Actions returns the actions whose names start with proxmox_guest_.
func Actions() []func() action.Action {
	return actions.Driver[*engine.Client, target]{
		Prefix: "proxmox_guest_",
		Arguments: actions.Arguments{
			"vm_id": schema.Int64Attribute{
				Required: true, MarkdownDescription: "The id of the VM or container.",
				Validators: []validator.Int64{int64validator.Between(lowestGuestID, engine.DiskOwner)},
			},
			"node_name": actions.Text("A node of the cluster. It is not needed: the guest is found on any node."),
		},
		Open:   open,
		Groups: func(client *engine.Client) *guest.Groups { return client.Groups },
	}.Actions(actions.Power[target](), snapshotAction(), rollbackAction(), backupAction())
}

// target implements [actions.Guest].
type target struct{ *driver.Machine }

func open(ctx context.Context, client *engine.Client, arguments tfvalue.Object) (target, error) {
	if err := driver.CheckNodeName(ctx, client, arguments); err != nil {
		return target{}, err
	}
	m, err := snapshot.Guests.Find(ctx, client, arguments)
	if err == nil {
		_, err = m.Inspect(ctx)
	}
	return target{m}, err
}

func (t target) Label() string { return t.Name }

func snapshotAction() actions.Definition[target] {
	definition := actions.Snapshot[target](actions.Arguments{
		"name": actions.Text("The snapshot's name, which the guest must not have yet. It has 2 to 40 letters, digits, " +
			"underscores and dashes. By default it is new each time, such as `auto_20260131_120000_k3x9`, in UTC."),
		"description": actions.Text("A note about the snapshot."),
	})
	definition.Validate = func(arguments tfvalue.Object, diags *diag.Diagnostics) {
		snapshot.ValidateName(arguments, "name", diags)
	}
	return definition
}

func (t target) Snapshot(ctx context.Context, arguments tfvalue.Object) (string, error) {
	generated := "auto_" + time.Now().UTC().Format("20060102_150405_") + strings.ToLower(rand.Text()[:4])
	wanted := engine.Snapshot{
		Name:        cmp.Or(arguments.String("name"), generated),
		Description: arguments.String("description"),
		Memory:      arguments.Bool("include_memory"),
	}
	if wanted.Memory && t.Ref().Kind == "lxc" {
		return "", errors.New("a container's snapshot cannot hold its memory; leave include_memory out")
	}
	err := snapshot.Take(ctx, t.Machine, wanted, snapshot.NewToken())
	if errors.Is(err, engine.ErrExists) {
		return "", fmt.Errorf("%w, and was left as it is. Delete it, or leave name out to get a new name each time", err)
	}
	if err != nil {
		return "", err
	}
	if err := snapshot.RemoveToken(ctx, t.Machine, wanted); err != nil {
		generic.Warn(ctx, fmt.Sprintf("The description of snapshot %q has an extra line", wanted.Name), err.Error())
	}
	return strconv.Quote(wanted.Name), nil
}
