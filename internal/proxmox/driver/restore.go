package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

const backupAttribute = "restore.backup_file_id"

// IsRestore reports whether the values have a restore block.
func IsRestore(values tfvalue.Object) bool { return !tfvalue.Empty(values["restore"]) }

// IsCopy reports whether the guest is made from another, by a clone or a restore. It then keeps what it has.
func IsCopy(values tfvalue.Object) bool { return IsClone(values) || IsRestore(values) }

// backupOfKind matches the names of each kind's backups, as files and on a Proxmox Backup Server.
var backupOfKind = map[engine.Kind]*regexp.Regexp{
	engine.QEMU: regexp.MustCompile(`^(vzdump-qemu-|vm/)`),
	engine.LXC:  regexp.MustCompile(`^(vzdump-(lxc|openvz)-|ct/)`),
}

func (l *Layout) validateRestore(config tfvalue.Object, diags *diag.Diagnostics) {
	if config.Object("restore") != nil && config.Object("clone") != nil {
		Invalid(diags, "restore", "It conflicts with clone, because a guest has one origin. Remove one of the blocks.")
	}
	if !config.Known(backupAttribute) {
		return
	}
	id := config.String(backupAttribute)
	_, content, name := engine.SplitVolume(id)
	if content != "backup" {
		Invalid(diags, backupAttribute, "%q is not the id of a backup, which has the form <storage>:backup/<name>. "+
			"The data source proxmox_backups lists them.", id)
	}
	for kind, pattern := range backupOfKind {
		if kind != l.Kind && pattern.MatchString(name) {
			Invalid(diags, backupAttribute, "%q is not the backup of a %s, and cannot be restored as one.", id, l.Noun)
		}
	}
}

// restoresAnother reports whether the plan names another backup than the guest came from. The engine cannot
// report that backup, so one that is missing from state counts only if the guest's origin is known.
func (p *Plan) restoresAnother() bool {
	switch {
	case !IsRestore(p.Values):
		return false
	case IsRestore(p.Prior):
		return !tfvalue.Equal(p.Values.Get(backupAttribute), p.Prior.Get(backupAttribute))
	case IsClone(p.Prior), p.PrivateState.Origin == Created && p.PrivateState.Confirmed:
		return true
	}
	p.Notices = append(p.Notices, guest.Notice{
		Summary: p.Name + " only records its restore block",
		Detail:  "State does not say what it was made from, so it stays. To restore the backup, apply with -replace.",
	})
	return false
}

// checkRestore refuses a backup that the node lacks, and a storage that cannot take the restored volumes.
func (m *Machine) checkRestore(ctx context.Context, cs *ChangeSet) {
	if !cs.IsNew() || !cs.Values.Known(backupAttribute) {
		return
	}
	m.CheckFile(ctx, cs, backupAttribute, cs.Values.String(backupAttribute), true)
	const attribute = "restore.datastore_id"
	if storage := cs.Values.String(attribute); storage != "" {
		m.CheckStorage(ctx, cs, attribute, storage, true)
	}
	if len(cs.Refusals) > 0 {
		return
	}
	saved, err := m.readBackup(ctx, cs.Node())
	if err != nil {
		return
	}
	if saved.Is("template") && cs.Values.Known("template") && !cs.Values.Bool("template") {
		cs.Refuse(cs.Name+" would be restored as a template", "The backup is of a template, which Proxmox VE "+
			"cannot turn back. Set template = true, and clone the restored template.")
	}
	if !cs.Values.Known(attribute) || m.restoreStorage(cs.Values) != "" {
		return
	}
	for _, slot := range saved.Keys(m.layout.Volumes.Holds) {
		isRestoredThere := saved.Text(slot, "backup") != "0" && (m.layout.Kind == engine.QEMU || slot == "rootfs")
		if storage := StorageOf(saved.volumeIn(slot)); storage != "" && isRestoredThere {
			m.CheckStorage(ctx, cs, attribute, storage, true)
		}
	}
}

// restoreStorage returns the declared storage for all restored volumes, or "".
func (m *Machine) restoreStorage(values tfvalue.Object) string {
	if m.layout.Kind == engine.LXC {
		return cmp.Or(values.String("restore.datastore_id"), values.String("disk.datastore_id"))
	}
	return values.String("restore.datastore_id")
}

// readBackup returns the settings that the backup holds.
func (m *Machine) readBackup(ctx context.Context, node string) (*Guest, error) {
	params := api.GetNodeVzdumpExtractconfigParams{Volume: new(m.Values.String(backupAttribute))}
	text, err := engine.Do(ctx, m.Client, api.GetNodeVzdumpExtractconfig(node, params))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s on node %q: %w", backupAttribute, node, err)
	}
	saved := m.layout.NewGuest(0, parseSavedSettings(text))
	saved.hideMarks()
	return saved, nil
}

// parseSavedSettings parses a guest's configuration file, whose comment lines are the description.
func parseSavedSettings(text string) Settings {
	settings := Settings{}
	text, _, _ = strings.Cut(text, "\n[") // The sections that follow are snapshots.
	for line := range strings.SplitSeq(text, "\n") {
		comment, isComment := strings.CutPrefix(line, "#")
		switch key, value, isSetting := strings.Cut(line, ": "); {
		case strings.HasPrefix(line, "#qmdump#"), strings.HasPrefix(line, "#vzdump#"):
		case isComment:
			if decoded, err := url.PathUnescape(comment); err == nil {
				comment = decoded
			}
			settings["description"] += comment + "\n"
		case isSetting:
			settings[key] = value
		}
	}
	return settings
}

// Restore creates the guest from the backup in its restore block, and reads it. It never restores over a guest.
func (m *Machine) Restore(ctx context.Context) (*Guest, error) {
	saved, err := m.readBackup(ctx, m.Node)
	if err != nil {
		return nil, err
	}
	params := m.restoreParams(saved)
	var started int64
	err = m.createUnderFreeID(ctx, func(ctx context.Context, id int64) (engine.Task, error) {
		params.Vmid = new(id)
		started = id
		return engine.Start(ctx, m.Client, api.PostNodeGuest(m.Node, m.Ref().Kind, params))
	})
	if m.ID == 0 && errors.As(err, new(*engine.TaskError)) {
		return nil, errors.Join(err, m.removeFailedRestore(ctx, started))
	}
	if err != nil {
		return nil, err
	}
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return nil, err
	}
	m.recordIdentity(current) // The next write removes the token.
	// A backup has no unused volumes. These were on the storage before, and only have the same id.
	for _, slot := range current.Keys(func(_ *Guest, key string) bool { return isUnused(key) }) {
		m.PrivateState.FailedCreate.Attached = append(m.PrivateState.FailedCreate.Attached, current.volumeIn(slot))
	}
	return current, nil
}

func (m *Machine) restoreParams(saved *Guest) api.PostNodeGuestParams {
	params := api.PostNodeGuestParams{
		Unique:      new(true),
		Description: new(withToken(saved.Settings["description"], m.identity.token)),
	}
	backup := m.Values.String(backupAttribute)
	name := m.Values.String(m.layout.NameAttribute)
	storage := m.restoreStorage(m.Values)
	if m.layout.Kind == engine.LXC {
		params.Ostemplate = new(backup)
		params.Restore = new(true)
		params.Hostname = optional(name)
		// Without a storage, the engine would try "local".
		storage = cmp.Or(storage, StorageOf(saved.volumeIn("rootfs")))
		if m.Values.Known("unprivileged") {
			params.Unprivileged = new(m.Values.Bool("unprivileged"))
		}
	} else {
		params.Archive = new(backup)
		params.Name = optional(name)
	}
	if saved.Is("protection") && m.Values.Known("protection") {
		params.Protection = new(false) // A declared value is set last.
	}
	params.Storage = optional(storage)
	params.Pool = optional(m.Values.String("pool_id"))
	return params
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// removeFailedRestore deletes the VM without settings that a failed restore leaves. The engine reserved that id
// for our task. If the task failed only after it had restored the guest, the guest is kept, to be tainted.
func (m *Machine) removeFailedRestore(ctx context.Context, id int64) error {
	ctx, cancel := guest.CleanupContext(effect.AllowOwn(ctx, formatID(id)))
	defer cancel()
	m.ID = id
	restored := false
	err := m.Ensure(ctx, m.Timeouts.Write, func(current *Guest) (*api.Call, error) {
		restored = m.identity.provenBy(current)
		if restored || len(current.Settings) > 0 || current.lock != "" {
			return nil, nil
		}
		params := api.DeleteNodeGuestByVmidParams{DestroyUnreferencedDisks: new(false), Purge: new(false)}
		return new(api.DeleteNodeGuestByVmid(m.Ref(), params).Call), nil
	})
	if !restored {
		m.ID = 0
	}
	if err == nil || errors.Is(err, guest.ErrGone) || errors.Is(err, errIDReused) {
		return nil
	}
	return fmt.Errorf("it may have left the empty %s %d, which you can delete: %w", m.layout.Noun, id, err)
}
