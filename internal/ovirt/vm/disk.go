package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// presence says whether a disk is attached to the VM, detached from it, or deleted.
type presence string

const (
	attached presence = ""
	detached presence = "detached"
	deleted  presence = "deleted"
)

// Disk is a disk that is attached to the VM, or a detached or deleted one that still has a key in "disks".
type Disk struct {
	ID       string   `json:"id"`
	Key      string   `json:"key,omitempty"`
	Presence presence `json:"presence,omitempty"`

	Alias     string `json:"alias,omitempty"`
	Size      int64  `json:"size,omitempty"`
	Domain    string `json:"domain,omitempty"`
	Format    string `json:"format,omitempty"`
	Sparse    bool   `json:"sparse,omitempty"`
	Shareable bool   `json:"shareable,omitempty"`
	// InUse is true if another VM has the disk. A refresh checks this only for detached disks.
	InUse bool `json:"in_use,omitempty"`
	// UseHidden is true if the disk is detached and the login cannot see whether another VM has it.
	UseHidden bool `json:"use_hidden,omitempty"`
	// Requested is true if the disk was requested but has not been seen yet. A slow engine may still create
	// it.
	Requested bool `json:"requested,omitempty"`

	// Spare is true for a boot disk that an unfinished rebuild keeps beside the present one. It has no key.
	Spare bool `json:"spare,omitempty"`
	// Ghost is true for a deleted disk that a restored snapshot has brought back in status illegal, without its data.
	Ghost bool     `json:"ghost,omitempty"`
	Mark  bootMark `json:"mark,omitzero"`

	Attachment
	Provenance
}

// Attachment is how a disk is connected to the VM.
type Attachment struct {
	Interface string `json:"interface,omitempty"`
	Bootable  bool   `json:"bootable,omitempty"`
	Active    bool   `json:"active,omitempty"`
	ReadOnly  bool   `json:"read_only,omitempty"`
}

// Provenance says how a disk came to the VM, which the engine does not record.
type Provenance struct {
	// Owned disks are deleted with the VM.
	Owned bool `json:"owned,omitempty"`
	// FromTemplate is true for a disk that came with the template.
	FromTemplate bool `json:"born,omitempty"`
	// Imported is true for a disk that the VM had when it was imported, until it gets a key.
	Imported bool `json:"found,omitempty"`
	// Displaced is true for a disk that lost its key to another disk and has not been detached yet.
	Displaced bool `json:"displaced,omitempty"`
	// Unplanned is true for a disk that appeared during this apply.
	Unplanned bool `json:"-"`
}

// DiskSpec is one entry of the attribute "disks".
type DiskSpec struct {
	// Ignored is true if the entry is unknown or under ignore_changes, so it asks for no change.
	Ignored bool
	// Unknown is true if the whole entry is known only after apply.
	Unknown bool

	DiskID, Alias, Domain, Interface, Format Option[string]
	Size                                     Option[int64]
	Sparse, Bootable, Active, ReadOnly       Option[bool]
	DeleteOnRemove                           bool
}

func readDiskSpec(entry tfvalue.Object) DiskSpec {
	text := func(name string) Option[string] { return option(entry[name], tfvalue.AsString) }
	flag := func(name string) Option[bool] { return option(entry[name], tfvalue.AsBool) }
	return DiskSpec{
		Ignored:        entry == nil,
		DiskID:         text("disk_id"),
		Alias:          text("alias"),
		Domain:         text("storage_domain_id"),
		Interface:      text("interface"),
		Format:         text("format"),
		Size:           option(entry["size"], bytesOf),
		Sparse:         flag("sparse"),
		Bootable:       flag("bootable"),
		Active:         flag("active"),
		ReadOnly:       flag("read_only"),
		DeleteOnRemove: entry.Bool("delete_on_remove"),
	}
}

// attachment returns the given attachment with the entry's declared values applied.
func (w DiskSpec) attachment(have Attachment) Attachment {
	return Attachment{
		Interface: w.Interface.or(have.Interface), Bootable: w.Bootable.or(have.Bootable),
		Active: w.Active.or(true), ReadOnly: w.ReadOnly.or(have.ReadOnly),
	}
}

// isKubernetesVolume matches the names that a storage driver gives its volumes.
var isKubernetesVolume = matcher(`(?i)pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// unmanaged reports whether someone attached the disk outside the configuration. Disks from the template or the
// import, the boot disk and Kubernetes volumes do not count.
func (d Disk) unmanaged() bool {
	exempt := d.FromTemplate || d.Imported || d.Spare || d.Bootable && !d.Ghost
	return d.Key == "" && d.Presence == attached && !exempt && !isKubernetesVolume(d.Alias)
}

// deletedWithVM reports whether destroying the VM deletes the disk.
func (d Disk) deletedWithVM() bool { return d.Owned && d.Presence != deleted && d.whyKept() == "" }

// String names the disk in messages.
func (d Disk) String() string {
	return fmt.Sprintf("%q (%s, id %s)", d.Alias, attr.FormatSize(d.Size), d.ID)
}

// effect returns an effect on the disk.
func (d Disk) effect(kind effect.Kind) effect.Effect {
	return effect.Effect{Kind: kind, ID: d.ID, Name: fmt.Sprintf("disk %q", d.Alias), Size: d.Size}
}

func listDisks(disks []Disk) string {
	list := make([]string, len(disks))
	for i, d := range disks {
		list[i] = d.String()
	}
	return strings.Join(list, ", ")
}

func disksWhere(disks []Disk, keep func(Disk) bool) []Disk {
	return slices.DeleteFunc(slices.Clone(disks), func(d Disk) bool { return !keep(d) })
}

// readImage copies the properties of the engine's disk. A direct LUN has few of them.
func (d *Disk) readImage(image *api.Disk) {
	d.Requested = false
	d.Alias = cmp.Or(image.GetAlias(), image.GetName())
	d.Size = image.GetProvisionedSize()
	d.Format = string(image.GetFormat())
	d.Sparse = image.GetSparse()
	d.Shareable = image.GetShareable()
	// During a live move the disk is on two domains.
	if domains := engine.DiskDomainIDs(image); len(domains) > 0 && !slices.Contains(domains, d.Domain) {
		d.Domain = domains[0]
	}
}

func (d *Disk) readAttachment(attachment *api.DiskAttachment) {
	d.Presence = attached
	d.InUse = false
	d.UseHidden = false
	d.Attachment = Attachment{
		Interface: string(attachment.GetInterface()),
		Bootable:  attachment.GetBootable(),
		Active:    attachment.GetActive(),
		ReadOnly:  attachment.GetReadOnly(),
	}
	if attachment.Disk != nil {
		d.readImage(attachment.Disk)
	}
}

// readDisks returns the attached disks, followed by the detached and deleted disks that still have a key.
func readDisks(
	ctx context.Context, client *engine.Client, vm wire.Object, private *privateState, from deviceSource,
) ([]Disk, error) {
	var disks []Disk
	for _, attachment := range rest.DecodeAll[*api.DiskAttachment](vm.Objects("disk_attachments.disk_attachment")) {
		d := Disk{ID: attachment.GetID()}
		known := find(private.Disks, func(known Disk) bool { return known.ID == d.ID })
		if known != nil {
			d = *known
		}
		d.readAttachment(attachment)
		d.Mark = readBootMark(vm.String("id"), attachment.GetDisk())
		wasGone := known == nil && private.Seen || known != nil && (known.Presence == deleted || known.Ghost)
		d.Ghost = wasGone && !d.Active && attachment.GetDisk().GetStatus() == api.DiskStatusIllegal
		switch {
		case d.Ghost:
			d.Key, d.Mark, d.Provenance = "", bootMark{}, Provenance{}
		case known == nil:
			d.setSource(from, private.RequestedByAlias)
		}
		disks = append(disks, d)
	}
	assignBootRoles(disks, private.Disks)
	for _, d := range private.Disks {
		listed := slices.ContainsFunc(disks, func(other Disk) bool { return other.ID == d.ID || other.Key == d.Key })
		if d.Key == "" || listed {
			continue
		}
		switch err := d.readDetached(ctx, client); {
		case errors.Is(err, engine.ErrNotFound):
			d.Presence = deleted
		case err != nil:
			return nil, err
		}
		d.Active = false
		disks = append(disks, d)
	}
	return disks, nil
}

// setSource records where a disk came from when it is seen for the first time.
func (d *Disk) setSource(from deviceSource, making map[string]string) {
	switch key, made := making[d.Alias]; {
	case made:
		d.Key = key
		d.Owned = true
	case from == fromTemplate, from == foundAtImport && d.Bootable:
		d.FromTemplate = true
		d.Owned = true
	default:
		d.Imported = from == foundAtImport || from == foundAtRebuild
		d.Unplanned = from == addedAfterPlan
	}
}

func ownedDiskIDs(disks []Disk) tftypes.Value {
	var ids []string
	for _, d := range disksWhere(disks, Disk.deletedWithVM) {
		ids = append(ids, d.ID)
	}
	return stringCollection(fields().Get("owned_disk_ids").Type, ids)
}

// diskEntries returns the value of "disks". The prior entries come from a state or a plan.
func diskEntries(disks []Disk, prior tfvalue.Object, keepUnmanaged bool) tftypes.Value {
	typ := fields().Get("disks").Type
	all := tfvalue.Object{}
	for _, d := range disks {
		switch {
		case d.Key != "":
			all[d.Key] = d.entry(tfvalue.AsObject(prior[d.Key])).Value(tfvalue.ElementType(typ))
		case d.Displaced || d.unmanaged() && !keepUnmanaged:
			all[unmanagedPrefix+d.ID] = d.entry(nil).Value(tfvalue.ElementType(typ))
		}
	}
	return all.Value(typ)
}

func (d Disk) entry(prior tfvalue.Object) tfvalue.Object {
	entry := tfvalue.Object{}
	maps.Copy(entry, prior)
	maps.Copy(entry, tfvalue.Object{
		"id": tfvalue.String(d.ID), "alias": tfvalue.String(d.Alias), "actual_size": tfvalue.Int(d.Size),
		"storage_domain_id": tfvalue.OptionalString(d.Domain), "interface": tfvalue.String(d.Interface),
		"bootable": tfvalue.Bool(d.Bootable), "active": tfvalue.Bool(d.Active), "read_only": tfvalue.Bool(d.ReadOnly),
	})
	if d.Presence == deleted {
		delete(entry, "id")
	}
	if !prior.Known("size") || bytesOf(prior["size"]) > d.Size {
		entry["size"] = sizeLike(prior["size"], d.Size)
	}
	// After a snapshot the engine reports every disk as cow and sparse, so both are read only once.
	if !prior.Known("format") {
		entry["format"] = tfvalue.OptionalString(d.Format)
	}
	if !prior.Known("sparse") {
		entry["sparse"] = tfvalue.Bool(d.Sparse)
	}
	return entry
}
