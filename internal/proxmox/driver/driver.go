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

// Overlay is what sets VMs and containers apart.
//
// Beside what [guest.Driver] asks for, its schema has vm_id, guest_identity, node_name, migrate, pool_id,
// template, started, protection, keep_unmanaged_devices, shutdown_timeout and a clone block. These are used
// where it has them: reboot, reboot_after_update, stop_on_destroy, purge_on_destroy and
// delete_unreferenced_disks_on_destroy.
type Overlay interface {
	Layout() *Layout
	Limits(values tfvalue.Object) Limits

	// Validate checks a configuration, whose values may be unknown.
	Validate(config tfvalue.Object, diags *diag.Diagnostics)
	// Complete corrects the planned values for what the layout cannot foresee.
	// It may mark omitted ones unknown, and name attributes that replace the guest.
	Complete(*Plan)
	// Draft adds to the edits that the layout has found. It does no I/O.
	Draft(*Draft)
	// Check refuses what only the engine can tell will not work. It is called for a plan that changes something.
	Check(ctx context.Context, m *Machine, d *Draft)

	// Make brings a new guest into being with [Machine.CreateEmpty] or [Machine.Clone].
	// The draft is made against nothing; whatever Make leaves undone follows as steps.
	Make(ctx context.Context, m *Machine, d *Draft) error
	// Inspect adds to have what the configuration does not tell.
	Inspect(ctx context.Context, m *Machine, have *Guest) error

	// IsReplaceable reports whether a replacement may delete the volume in a slot, because another guest from
	// the same origin would have its content too, or because values, a state or a plan, allow that.
	IsReplaceable(have *Guest, slot string, values tfvalue.Object, record *Record) bool
	// Generated lists what goes with the guest and holds no data, such as its cloud-init medium.
	Generated(have *Guest, record *Record) []guest.Disk
	// KeepOnDestroy makes the engine leave the stopped guest's own volumes alone when it is destroyed.
	// It is nil where there is no way to do that.
	KeepOnDestroy() func(ctx context.Context, m *Machine, volumes []string) error
	// Destroyed removes what the engine leaves behind. Have is nil if the guest was gone.
	Destroyed(ctx context.Context, m *Machine, have *Guest) error

	// AddressAttributes names the attributes that Addresses sets.
	AddressAttributes() []string
	// Addresses asks once, and sets what it learns in values. It reports whether the
	// guest answered, which only one that runs can.
	Addresses(ctx context.Context, m *Machine, have *Guest, values tfvalue.Object) bool
	// AddressWait says how to wait for an address after a start, or is nil.
	AddressWait(m *Machine, have *Guest) *guest.AddressWait
}

// Litterer is an [Overlay] whose guests own more than the engine deletes with them.
type Litterer interface {
	// LeftBehind warns of that, after someone else has deleted the guest.
	LeftBehind(*Machine) []guest.Notice
}

// NewResource returns the resource of one kind of guest.
func NewResource(definition *generic.Definition, overlay Overlay) resource.Resource {
	return &guest.Resource[*engine.Client, *Machine]{
		Base:   generic.Base[*engine.Client]{Definition: definition, Name: definition.Names[0]},
		Driver: driver{overlay},
	}
}

// driver implements [guest.Driver].
type driver struct{ overlay Overlay }

func (d driver) Traits() guest.Traits {
	return guest.Traits{
		NameAttribute:       d.overlay.Layout().NameAttribute,
		ProtectionAttribute: "protection",
		StandaloneDisk:      "proxmox_disk",
	}
}

func (d driver) Name(values tfvalue.Object) string { return d.overlay.Layout().describe(values) }

// describe names a guest in messages.
func (l *Layout) describe(values tfvalue.Object) string {
	name, id := values.String(l.NameAttribute), values.String("vm_id")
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

func (d driver) Validate(config tfvalue.Object, diags *diag.Diagnostics) {
	for _, tag := range config.Strings("tags") {
		if tag != "" && !validTag.MatchString(tag) {
			Invalid(diags, "tags", "%q is not a tag. Use letters, digits and underscores, "+
				"and after the first character also + - and dots.", tag)
		}
	}
	d.overlay.Validate(config, diags)
}

func (driver) Import(ctx context.Context, client *engine.Client, importID string) (tfvalue.Object, []byte, error) {
	node, number, placed := strings.Cut(importID, "/")
	if !placed {
		node, number = "", importID
	}
	id, err := strconv.ParseInt(number, 10, 64)
	if err != nil || id <= 0 || placed && node == "" {
		return nil, nil, errors.New(`the import id is invalid. Give the node and the id, as in "pve/100", or the id alone`)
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
	private, err := json.Marshal(Record{Origin: Imported, Home: node})
	return values, private, err
}

func (d driver) Open(client *engine.Client, input guest.Input) (*Machine, error) {
	layout := d.overlay.Layout()
	values := input.Planned
	switch {
	case values != nil:
	case input.Prior != nil:
		values = input.Prior
	default:
		values = input.Config
	}
	record, err := layout.loadRecord(input, values)
	if err != nil {
		return nil, err
	}
	m := &Machine{
		Client:  client,
		Node:    record.node(),
		Name:    layout.describe(values),
		Values:  maps.Clone(values),
		Limits:  d.overlay.Limits(values),
		Record:  record,
		input:   input,
		overlay: d.overlay,
		layout:  layout,
		power:   Stopped,
	}
	m.ID, _ = strconv.ParseInt(input.Prior.String("id"), 10, 64) // A new guest has no id yet.
	m.identity = recordedIdentity(input.Prior, record)
	if record.Seen != nil {
		m.power, m.owners = record.Seen.Power, record.Seen.Owners
	}
	return m, nil
}

// Status implements [guest.Session].
func (m *Machine) Status() guest.Status {
	status := guest.Status{Power: m.power.shared(), Marks: m.marks}
	if m.ID != 0 {
		status.ID = formatID(m.ID)
	}
	return status
}

// Private implements [guest.Session].
func (m *Machine) Private() ([]byte, error) { return json.Marshal(m.Record) }

// Close implements [guest.Session].
func (m *Machine) Close() {}
