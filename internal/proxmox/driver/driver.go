package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// GuestType is the behaviour that differs between VMs and containers.
//
// In addition to the attributes that [guest.Driver] requires, a guest type's schema must have vm_id,
// guest_identity, node_name, node_names, migrate, pool_id, template, started, protection, keep_unmanaged_devices,
// shutdown_timeout, and the blocks clone and restore. These attributes are optional: reboot, reboot_after_update,
// stop_on_destroy, purge_on_destroy and delete_unreferenced_disks_on_destroy.
type GuestType interface {
	Layout() *Layout
	Timeouts(values tfvalue.Object) Timeouts

	// Validate checks a configuration, whose values may be unknown.
	Validate(config tfvalue.Object, diags *diag.Diagnostics)
	// CompletePlan adjusts the planned values where the layout alone is not enough. It may mark omitted attributes
	// as unknown, and name attributes that force a replacement.
	CompletePlan(*Plan)
	// Diff adds the edits and steps that do not follow from the layout. It does no I/O.
	Diff(*ChangeSet)
	// Check asks the engine whether the changes can work. It is called only for a plan that changes something.
	Check(ctx context.Context, m *Machine, cs *ChangeSet)

	// Create creates the guest with [Machine.CreateEmpty], [Machine.Clone] or [Machine.Restore]. The change set
	// is a diff against an empty guest. Anything that is still missing afterwards is applied as ordinary steps.
	Create(ctx context.Context, m *Machine, cs *ChangeSet) error
	// Inspect reads anything that is not in the guest's settings, and adds it to current.
	Inspect(ctx context.Context, m *Machine, current *Guest) error

	// CompleteUndo adjusts a rollback where writing a key's former text is not enough. It writes nothing.
	CompleteUndo(ctx context.Context, m *Machine, undo *Undo)

	// IsReplaceable reports whether a replacement may delete the volume in a slot. It may if a new guest from
	// the same origin would have the same content, or if values, which is a state or a plan, allows it.
	IsReplaceable(current *Guest, slot string, values tfvalue.Object, private *PrivateState) bool
	// GeneratedDisks lists the volumes that hold no user data and are deleted with the guest, such as its
	// cloud-init medium.
	GeneratedDisks(current *Guest, private *PrivateState) []guest.Disk
	// KeepOnDestroy returns a function that protects the given volumes of a stopped guest from being deleted
	// with it. It returns nil if this guest type has no way to do that.
	KeepOnDestroy() func(ctx context.Context, m *Machine, volumes []string) error
	// AfterDestroy removes what the engine leaves behind after a destroy. Current is nil if the guest was already
	// gone.
	AfterDestroy(ctx context.Context, m *Machine, current *Guest) error

	// AddressAttributes names the attributes that ReadAddresses sets.
	AddressAttributes() []string
	// ReadAddresses queries the guest's addresses once and stores them in values. It reports whether the guest
	// responded, which implies that it is running.
	ReadAddresses(ctx context.Context, m *Machine, current *Guest, values tfvalue.Object) bool
	// QueryAddresses asks the running guest for its usable addresses.
	QueryAddresses(ctx context.Context, m *Machine, current *Guest) ([]string, error)
	// AddressWait returns how to wait for an address after a start, or nil for no wait.
	AddressWait(m *Machine, current *Guest) *guest.AddressWait
}

// LeftoverReporter is a [GuestType] whose guests own files that the engine does not delete with them.
type LeftoverReporter interface {
	// Leftovers returns warnings about those files after someone else has deleted the guest.
	Leftovers(*Machine) []guest.Notice
}

// NewResource returns the resource of one kind of guest.
func NewResource(definition *generic.Definition, guestType GuestType) resource.Resource {
	return &guest.Resource[*engine.Client, *Machine]{
		Base:   generic.Base[*engine.Client]{Definition: definition, Name: definition.Names[0]},
		Driver: driver{guestType},
	}
}

// driver implements [guest.Driver].
type driver struct{ guestType GuestType }

func (r driver) Traits() guest.Traits {
	return guest.Traits{
		NameAttribute:       r.guestType.Layout().NameAttribute,
		ProtectionAttribute: "protection",
		PowerAttribute:      "started",
		StandaloneDisk:      "proxmox_disk",
	}
}

func (r driver) Name(values tfvalue.Object) string { return r.guestType.Layout().describe(values) }

// describe names a guest in messages.
func (l *Layout) describe(values tfvalue.Object) string {
	name := values.String(l.NameAttribute)
	id := values.String("vm_id")
	switch {
	case name != "" && id != "":
		return fmt.Sprintf("%s %q (%s)", l.Noun, name, id)
	case name != "":
		return fmt.Sprintf("%s %q", l.Noun, name)
	case id != "":
		return l.Noun + " " + id
	}
	return "a new " + l.Noun
}

func (driver) Restarts(client *engine.Client) (string, *guest.Groups) {
	return client.Restart, client.Groups
}

var validTag = regexp.MustCompile(`^(?i)[a-z0-9_][a-z0-9_+.-]*$`)

func (r driver) Validate(config tfvalue.Object, diags *diag.Diagnostics) {
	for _, tag := range config.Strings("tags") {
		if tag != "" && !validTag.MatchString(tag) {
			Invalid(diags, "tags", "%q is not a tag. Use letters, digits and underscores, "+
				"and after the first character also + - and dots.", tag)
		}
	}
	validateNodes(config, diags)
	r.guestType.Layout().validateRestore(config, diags)
	r.guestType.Validate(config, diags)
}

// WholeSuffix is appended to an import id to import the cpu block even if it holds only defaults, so that a
// configuration that has the block plans no update.
const WholeSuffix = "/whole"

func (r driver) Import(ctx context.Context, client *engine.Client, importID string) (tfvalue.Object, []byte, error) {
	importID, whole := strings.CutSuffix(importID, WholeSuffix)
	node, number, placed := strings.Cut(importID, "/")
	if !placed {
		node, number = "", importID
	}
	id, err := strconv.ParseInt(number, 10, 64)
	if err != nil || id <= 0 || placed && node == "" {
		return nil, nil, errors.New(
			`the import id is invalid. Give the node and the id, as in "pve/100", or the id alone`)
	}
	if !placed {
		listed, found, err := client.Locate(ctx, id)
		if err != nil {
			return nil, nil, err
		}
		if !found {
			return nil, nil, fmt.Errorf("this login sees no guest with id %d", id)
		}
		node = listed.Node
	}
	values := tfvalue.Object{
		"id":        tfvalue.String(formatID(id)),
		"vm_id":     tfvalue.Int(id),
		"node_name": tfvalue.String(node),
	}
	if whole {
		// A block is read if the prior state has it.
		values["cpu"] = r.guestType.Layout().Type.Fields.Get("cpu").Value(tfvalue.Object{})
	}
	private, err := json.Marshal(PrivateState{Origin: Imported, DeclaredNode: node})
	return values, private, err
}

func (r driver) Open(client *engine.Client, input guest.Input) (*Machine, error) {
	layout := r.guestType.Layout()
	values := input.Planned
	switch {
	case values != nil:
	case input.Prior != nil:
		values = input.Prior
	default:
		values = input.Config
	}
	private, err := layout.loadPrivateState(input, values)
	if err != nil {
		return nil, err
	}
	m := &Machine{
		Client:       client,
		Node:         private.node(),
		Name:         layout.describe(values),
		Values:       maps.Clone(values),
		Timeouts:     r.guestType.Timeouts(values),
		PrivateState: private,
		input:        input,
		guestType:    r.guestType,
		layout:       layout,
		power:        Stopped,
	}
	m.ID, _ = strconv.ParseInt(input.Prior.String("id"), 10, 64) // A new guest has no id yet.
	m.identity = recordedIdentity(input.Prior, private)
	if private.LastRead != nil {
		m.power = private.LastRead.Power
		m.owners = private.LastRead.Owners
	}
	return m, nil
}

// Status implements [guest.Session].
func (m *Machine) Status() guest.Status {
	status := guest.Status{Power: m.power.runtimePower(), Marks: m.marks}
	if m.ID != 0 {
		status.ID = formatID(m.ID)
	}
	return status
}

// Private implements [guest.Session].
func (m *Machine) Private() ([]byte, error) { return json.Marshal(m.PrivateState) }

// Close implements [guest.Session].
func (m *Machine) Close() {
	if m.onClose != nil {
		m.onClose()
	}
}
