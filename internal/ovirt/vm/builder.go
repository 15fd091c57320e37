package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// builder is the temporary VM through which a template's disk becomes an ordinary one. The engine has no other
// way: copying a template's disk only puts the same disk on another domain. A builder is never started. Its id
// follows from its VM's, and it exists only while that VM has a fallback, so a refresh knows when to look for it.
type builder struct {
	ID string `json:"id"`
	// Disks are deleted with it. They include one that it has given up, but that has not reached the VM.
	Disks []Disk `json:"disks,omitempty"`
}

var errNoTemplateBootDisk = errors.New("the template has no boot disk")

func builderID(vmID string) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(vmID+"/builder")).String()
}

const builderPrefix = "virtform-rebuild-"

func builderName(vmID string) string { return builderPrefix + vmID }

// IsBuilder reports whether the VM with this id and name is the temporary VM of another one's rebuild.
func IsBuilder(id, name string) bool { return id == builderID(strings.TrimPrefix(name, builderPrefix)) }

// readBuilder returns a VM's builder, or nil if it has none.
func readBuilder(ctx context.Context, client *engine.Client, vmID string) (*builder, error) {
	b := &builder{ID: builderID(vmID)}
	vm, err := client.GetVM(ctx, b.ID)
	if err != nil {
		return nil, engine.IgnoreNotFound(err)
	}
	attachments, err := client.ListAttachments(ctx, b.ID)
	if err != nil {
		return nil, engine.IgnoreNotFound(err)
	}
	for _, attachment := range attachments {
		d := Disk{ID: attachment.GetID(), Provenance: Provenance{Owned: true}}
		d.readAttachment(attachment)
		if !d.Shareable {
			b.Disks = append(b.Disks, d)
		}
	}

	// The comment names the disk that is on its way from the builder to the VM.
	d := Disk{ID: vm.GetComment(), Presence: detached, Provenance: Provenance{Owned: true}}
	if !isID(d.ID) || findDisk(b.Disks, d.ID) != nil {
		return b, nil
	}
	image, err := client.GetDisk(ctx, d.ID)
	if err != nil {
		return b, engine.IgnoreNotFound(err)
	}
	users, err := client.OtherDiskUsers(ctx, d.ID, "")
	if err == nil && !users.Any() && readBootMark(vmID, image).Fresh {
		d.readImage(image)
		b.Disks = append(b.Disks, d)
	}
	return b, err
}

// effects returns what deleting the builder does. It returns nothing for a nil builder.
func (b *builder) effects() effect.List {
	if b == nil {
		return nil
	}
	effects := effect.List{{Kind: effect.Delete, ID: b.ID, Name: "the temporary VM of an unfinished rebuild"}}
	for _, d := range b.Disks {
		effects = append(effects, d.effect(effect.DeleteData))
	}
	return effects
}

// deleteBuilder deletes the builder that was last read, if there is one, with its disks.
func (m *Machine) deleteBuilder(ctx context.Context) error {
	b := m.private.Builder
	if b == nil {
		return nil
	}
	if _, err := m.client.WaitForStableVM(ctx, b.ID); engine.IgnoreNotFound(err) != nil {
		return err
	}
	// Only the builder knows of this disk, so the builder goes last.
	for _, d := range disksWhere(b.Disks, func(d Disk) bool { return d.Presence == detached }) {
		if err := m.client.DeleteDisk(ctx, d.ID); err != nil {
			return err
		}
	}
	if err := engine.Delete(ctx, m.client, api.RemoveVm(b.ID)); err != nil {
		return err
	}
	for _, d := range b.Disks {
		if err := m.awaitDeletion(ctx, wait.Until, d); err != nil {
			return err
		}
	}
	m.private.Builder = nil
	return nil
}

// warnOfOrphanedBuilder names the builder of a VM that is gone. A refresh may not delete it, and no plan follows.
func (m *Machine) warnOfOrphanedBuilder(ctx context.Context) {
	if b, _ := readBuilder(ctx, m.client, m.id); b != nil {
		guest.Warn(m.diags, m.want.notice("is gone, and has left the temporary VM of an unfinished rebuild",
			"Delete the VM %s by hand. These disks are only copies of a template's, and can go too: %s.",
			builderName(m.id), cmp.Or(listDisks(b.Disks), "none"))...)
	}
}

// prepareBootDisk makes the new boot disk, and attaches it unplugged. The guest does not notice.
func (m *Machine) prepareBootDisk(ctx context.Context, r rebuild) error {
	err := m.buildBootDisk(ctx, r)
	if ctx.Err() != nil || errors.Is(err, transport.ErrResponseLost) {
		return err // The engine may still be at work. The next plan finds what it leaves.
	}
	cleanupErr := m.reload(ctx)
	if cleanupErr == nil {
		cleanupErr = m.deleteBuilder(effect.Allow(ctx, m.private.Builder.effects()...))
	}
	if cleanupErr == nil && err != nil && len(m.have.Spares) == 0 {
		cleanupErr = m.releaseFallback(ctx)
	}
	if cleanupErr != nil {
		cleanupErr = fmt.Errorf("the temporary VM %s may be left until the next apply: %w", builderName(m.id), cleanupErr)
	}
	return errors.Join(err, cleanupErr)
}

func (m *Machine) buildBootDisk(ctx context.Context, r rebuild) error {
	fallback := findFallback(m.private.Disks)
	if fallback == nil {
		fallback = &r.boot
		mark := bootMark{Origin: r.from, Fallback: true, Fresh: r.boot.Mark.Fresh}
		if err := m.markDisk(ctx, r.boot.ID, mark); err != nil {
			return err
		}
	}
	attachments, err := m.client.ListAttachments(ctx, m.id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(attachments, func(a *api.DiskAttachment) bool { return a.GetID() == r.boot.ID })
	if i < 0 {
		return guest.ChangedSincePlan("its boot disk")
	}
	present := attachments[i]
	b, err := m.addBuilder(ctx, r, present.GetDisk())
	if err != nil {
		return err
	}
	d := find(b.Disks, func(d Disk) bool { return d.Bootable })
	if d == nil {
		return errNoTemplateBootDisk
	}
	m.noteMade(d.ID)
	ctx = m.allowMade(ctx)
	if err := m.updateDisk(ctx, *d, r.spec); err != nil {
		return err
	}
	if err := m.inheritOptions(ctx, *d, present.GetDisk()); err != nil {
		return err
	}
	if err := m.markDisk(ctx, d.ID, bootMark{Origin: r.to, Fresh: true, Replaces: fallback.ID}); err != nil {
		return err
	}
	if _, err := engine.Do(ctx, m.client, api.UpdateVm(b.ID, &api.Vm{Comment: new(d.ID)})); err != nil {
		return err
	}
	if err := m.client.DetachDisk(ctx, b.ID, d.ID); err != nil {
		return err
	}
	return m.attachSpare(ctx, d.ID, present)
}

// inheritOptions gives the new boot disk those options of the present one that no attribute sets.
func (m *Machine) inheritOptions(ctx context.Context, d Disk, present *api.Disk) error {
	change := &api.Disk{WipeAfterDelete: present.WipeAfterDelete}
	if d.Format == formatCow {
		change.Backup = present.Backup
	} else if present.GetBackup() == api.DiskBackupIncremental {
		guest.Warn(m.diags, m.want.notice("has no incremental backup on its new boot disk",
			"The engine offers that only for the format cow.")...)
	}
	_, err := m.client.EditDisk(ctx, d.ID, change)
	return err
}

// attachSpare attaches the new boot disk unplugged. It passes discards on if the present one does.
func (m *Machine) attachSpare(ctx context.Context, id string, present *api.DiskAttachment) error {
	attach := func(a Attachment, passDiscard bool) error {
		body := a.settings()
		body.Active, body.PassDiscard, body.Disk = new(false), &passDiscard, &api.Disk{ID: &id}
		return m.client.AttachDisk(ctx, m.id, body)
	}
	if present.GetPassDiscard() {
		err := attach(Attachment{Interface: string(present.GetInterface())}, true)
		if !errors.As(err, new(*engine.Fault)) || !strings.Contains(err.Error(), "discard") {
			return err
		}
		// The new disk may be on storage that cannot discard.
		guest.Warn(m.diags, m.want.notice("has no pass_discard on its new boot disk", "The engine refused it: %v", err)...)
	}
	// Every VM takes this interface. The swap sets the right one.
	return attach(Attachment{Interface: interfaceVirtio}, false)
}

// originDisks is [templateDisks], but allows for a login that may use a version of a template without seeing it.
func originDisks(ctx context.Context, client *engine.Client, template string) (templateDiskSet, error) {
	inherited, err := templateDisks(ctx, client, template)
	if info, _ := client.Info(ctx); errors.Is(err, engine.ErrNotFound) && !info.Admin {
		return templateDiskSet{hidden: true}, nil
	}
	return inherited, err
}

// addBuilder creates the builder and waits for its disks. They are full copies, which depend on no template.
func (m *Machine) addBuilder(ctx context.Context, r rebuild, present *api.Disk) (*builder, error) {
	inherited, err := originDisks(ctx, m.client, r.to)
	if err != nil {
		return nil, fmt.Errorf("reading the template's disks: %w", err)
	}
	spec := r.spec
	spec.Bootable = some(true)
	overrides, err := inherited.overrides(
		Desired{Disks: map[string]DiskSpec{"boot": spec}}, tfvalue.Object{"clone": tfvalue.Bool(true)})
	if err != nil {
		return nil, err
	}
	for _, override := range overrides {
		// The engine makes a preallocated cow disk only for incremental backup.
		preallocatedCow := override.String("disk.format") == formatCow && !override.Bool("disk.sparse")
		if preallocatedCow && present.GetBackup() == api.DiskBackupIncremental {
			override.Set("disk.backup", string(api.DiskBackupIncremental))
		}
	}
	id := builderID(m.id)
	body := wire.Object{
		"id": id, "name": builderName(m.id), protectionName: false, "stateless": false,
		"description": "Holds the next boot disk of " + m.want.Name + " for a moment",
		"template":    engine.Ref(r.to), "cluster": engine.Ref(m.have.Settings.String("cluster_id")),
	}
	if quota := m.have.Settings.String("quota_id"); quota != "" {
		body.Set("quota.id", quota)
	}
	if len(overrides) > 0 {
		body.Set("disk_attachments.disk_attachment", overrides)
	}
	ctx = engine.TrackWrites(ctx)
	request := api.AddVm(nil, api.AddVmParams{Clone: new(true)}).WithBody(body)
	if err := m.client.AddTemporaryVM(ctx, request, id); err != nil {
		return nil, err
	}
	if _, err := m.client.WaitForStableVM(ctx, id); err != nil {
		return nil, err
	}
	b, err := readBuilder(ctx, m.client, m.id)
	if b == nil && err == nil {
		err = m.client.JobError(ctx, "the engine removed the temporary VM %s", builderName(m.id))
	}
	return b, err
}
