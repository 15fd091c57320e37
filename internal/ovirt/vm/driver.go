// Package vm is the driver of the resource ovirt_vm: a whole virtual machine with its disks, NICs and
// power, repaired in place. Package guest holds the life cycle that it shares with other guests.
//
// The engine's response is read into a [VM] and the plan into a [Desired]. [Steps] returns the changes
// that lead from one to the other, each with its cost. The plan announces those steps, and the apply
// runs them on a [Machine]. A create first adds the VM and then runs the same steps as an update.
//
// In the names of this package, "have" is what the engine has, and "want" is what the configuration declares.
package vm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/schemas"
	v0 "github.com/virtform/virtform/internal/ovirt/v0"
)

const protectionName = "delete_protected"

// NewResource returns the resource ovirt_vm.
func NewResource() resource.Resource {
	return &guest.Resource[*engine.Client, *Machine]{
		Base: generic.Base[*engine.Client]{
			Definition: schemas.VMResource,
			Name:       schemas.VMResource.Names[0],
			Upgrade:    v0.Refuse("cores"),
		},
		Driver: driver{},
	}
}

// driver implements [guest.Driver].
type driver struct{}

func (driver) Traits() guest.Traits {
	return guest.Traits{
		NameAttribute:       "name",
		PowerAttribute:      "power_state",
		ProtectionAttribute: protectionName,
		StandaloneDisk:      "ovirt_disk",
	}
}

func (driver) Name(values tfvalue.Object) string {
	if values.Null("name") {
		return vmLabel(values.String("id"))
	}
	return vmLabel(values.String("name"))
}

func (driver) Restarts(client *engine.Client) (string, *guest.Groups) {
	return client.Restart, &client.Groups
}

func (driver) Open(client *engine.Client, input guest.Input) (*Machine, error) {
	private := &privateState{}
	if len(input.Private) > 0 {
		if err := json.Unmarshal(input.Private, private); err != nil {
			return nil, err
		}
	}
	return newMachine(client, input, private), nil
}

// Import finds a VM by id or by name.
func (driver) Import(ctx context.Context, client *engine.Client, importID string) (tfvalue.Object, []byte, error) {
	idOrName, whole := strings.CutSuffix(strings.TrimSpace(importID), WholeSuffix)
	id, err := findID(ctx, client, idOrName)
	if err != nil {
		return nil, nil, err
	}
	values := tfvalue.Object{}
	for _, f := range fields() {
		values[f.Name] = f.None()
	}
	values["id"] = tfvalue.String(id)
	private, err := json.Marshal(privateState{
		Imported:       true,
		DeclareDevices: whole,
		KeysSuggested:  !whole,
		DiskSeed:       uuid.NewString(),
	})
	return values, private, err
}

func findID(ctx context.Context, client *engine.Client, idOrName string) (string, error) {
	if id, err := uuid.Parse(idOrName); err == nil {
		// A name may look like an id too.
		if vm, err := client.GetVM(ctx, id.String()); !errors.Is(err, engine.ErrNotFound) {
			return vm.GetID(), err
		}
	}
	matches, err := client.FindByName(ctx, api.ListVms().Call, idOrName)
	switch {
	case err != nil:
		return "", err
	case len(matches) == 0:
		return "", errors.New(`this login sees no VM with that id or name. ` +
			`Give a name such as "web", or an id such as "5f0c1e0a-8d3b-4c56-9a77-2b1d6e4f9c10"`)
	case len(matches) > 1:
		return "", fmt.Errorf("several data centers have a VM of that name; import one by its id: %s",
			strings.Join(distinctValues(matches, "id"), ", "))
	}
	return matches[0].String("id"), nil
}

// Refresh implements [guest.Session].
func (m *Machine) Refresh(ctx context.Context) (tfvalue.Object, error) {
	if m.newDeviceSource == addedAfterPlan {
		m.newDeviceSource = addedOutside
	}
	before := m.private.clone()
	seen, err := read(ctx, m.client, m.prior, m.private, m.newDeviceSource)
	if errors.Is(err, guest.ErrGone) && !seen.admin {
		m.diags.AddWarning(
			vmLabel(cmp.Or(m.prior.String("name"), m.id))+" is missing, or this login has lost its permission on it",
			"The engine gives a login that is no administrator's the same answer for both. "+
				"Make sure that the VM is gone before you let a plan create it again.")
	}
	if errors.Is(err, guest.ErrGone) {
		m.warnOfOrphanedBuilder(ctx)
	}
	if err == nil {
		err = m.addGroups(ctx, seen, true)
	}
	if err != nil {
		return nil, err
	}

	var values tfvalue.Object
	switch {
	case m.private.DeclareDevices:
		values = seen.declaredImportState(m.prior, m.private)
		m.private.DeclareDevices = false
	case m.private.KeysSuggested:
		values = seen.plainImportState(m.prior, m.private)
	default:
		values = seen.state(m.prior, m.private)
	}
	m.private.recordDrift(before, m.prior, values)
	m.status = api.VmStatus(values.String("status"))
	m.marks = seen.marks
	if powerOf(m.status) == powerUnknown {
		m.diags.AddWarning(
			fmt.Sprintf("%s does not answer on %s", vmLabel(values.String("name")), hostLabel(ctx, m.client, m.private.Host)),
			fmt.Sprintf("Its status is %s. It keeps its last known power_state and addresses, "+
				"and is neither started, stopped nor restarted.", m.status))
	}
	return values, m.rememberBeforeKill(before, values)
}
