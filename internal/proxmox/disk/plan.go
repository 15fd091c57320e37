package disk

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// replaceAdvice ends the message that refuses an edit. OpenTofu does not tell a provider about -replace, so
// that flag alone does not avoid the refusal.
const replaceAdvice = "To give up the data and start with an empty disk, run `tofu taint` on it, or add %s to " +
	"ignore_changes in its lifecycle block and apply with -replace."

func destinationOf(values tfvalue.Object) destination {
	return destination{values.String("node_name"), values.String("datastore_id"), values.String("file_format")}
}

func markUnknown(plan *generic.Planning, names ...string) {
	for _, name := range names {
		if plan.Config.Null(name) {
			plan.Planned[name] = tfvalue.UnknownOf(plan.Type.Fields.Get(name).Type)
		}
	}
}

func planDisk(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	if plan.Prior == nil {
		planCreate(ctx, c, plan)
		return
	}
	prior, planned := plan.Prior, plan.Planned
	if planned.Known("size") && planned.Int("size") < prior.Int("size") {
		plan.Diagnostics.AddAttributeError(path.Root("size"), "Disk cannot shrink", fmt.Sprintf(
			"Disk %s has %d GiB and the configuration asks for %d. Set %[2]d or more, "+
				"or add a new disk and copy the data. %[4]s",
			prior.String("id"), prior.Int("size"), planned.Int("size"), fmt.Sprintf(replaceAdvice, "size")))
		return
	}
	if planned.Known("name") && planned.String("name") != prior.String("name") {
		plan.Diagnostics.AddAttributeWarning(
			path.Root("name"),
			fmt.Sprintf("Disk %s cannot be renamed", prior.String("id")),
			"The name only serves a new volume, so the change is just recorded, unless the disk is replaced.",
		)
	}
	planMove(ctx, c, plan)
	if plan.Changed() {
		markUnknown(plan, "actual_size", "actual_node_name", "attachments", "leftovers")
	}
}

func planCreate(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	to := destinationOf(plan.Planned)
	if c == nil || to.node == "" || to.storage == "" {
		return
	}
	if attribute, err := c.CheckStorage(ctx, to.node, to.storage, "images"); err != nil {
		plan.Diagnostics.AddAttributeError(path.Root(attribute), "Cannot create the disk there", err.Error()+".")
		return
	}
	storage, _, _ := findStorage(ctx, c, to.node, to.storage) // The apply reports a failure.
	if err := checkFormat(storage, to.format); err != nil {
		plan.Diagnostics.AddAttributeError(path.Root("file_format"),
			"Cannot create the disk in that format", err.Error()+".")
	}
}

// movePlan is what a plan knows about a move, from state and configuration alone.
type movePlan struct {
	*generic.Planning
	id string
	// causes are the changed attributes that make a copy necessary.
	causes []string
	// slots are the disk's attachments, without the entries for unused disks.
	slots []attachment
	// guestOwned is true if an administrator's move made a VM the disk's owner. unfinished is true if an
	// earlier move was interrupted.
	guestOwned, unfinished bool
	// changesNode is true if the disk is not on the configured node.
	changesNode bool
	// possible is true if an unknown value decides whether the disk moves.
	possible bool
}

func newMovePlan(plan *generic.Planning) movePlan {
	prior, planned := plan.Prior, plan.Planned
	m := movePlan{
		Planning:    plan,
		id:          prior.String("id"),
		guestOwned:  prior.Known("owner_id") && prior.Int("owner_id") != engine.DiskOwner,
		unfinished:  len(prior.Strings("leftovers")) > 0,
		changesNode: planned.String("node_name") != locationOf(prior).node,
	}
	for _, name := range []string{"datastore_id", "file_format"} {
		if !tfvalue.Equal(planned[name], prior[name]) {
			m.causes = append(m.causes, name)
			m.possible = m.possible || planned.Unknown(name)
		}
	}
	m.slots = slices.DeleteFunc(attachmentsOf(prior), func(a attachment) bool {
		return engine.VolumeUse{Slot: a.slot}.Unused()
	})
	m.possible = m.possible || planned.Unknown("node_name") && len(m.slots) == 0
	return m
}

func (m movePlan) copies() bool { return len(m.causes) > 0 || m.guestOwned }

func planMove(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	m := newMovePlan(plan)
	if !m.copies() && !m.changesNode && !m.unfinished {
		return
	}
	if m.changesNode && c != nil && !plan.Planned.Unknown("node_name") {
		storage, _, _ := findStorage(ctx, c, plan.Planned.String("node_name"), locationOf(plan.Prior).storage())
		m.changesNode = !storage.Shared
	}
	if m.changesNode && len(m.slots) > 0 {
		m.changesNode = false
		m.warnOfStaying(ctx, c)
	}
	if m.unfinished {
		plan.Effects = cleanupEffects(plan.Prior)
		plan.Effects = append(plan.Effects,
			effect.Effect{Kind: effect.Migrate, ID: m.id, Name: "the disk", Reason: "leftovers"},
			effect.Effect{Kind: effect.Detach, ID: m.id, Name: "the disk", Reason: "leftovers"},
			effect.Effect{Kind: effect.Migrate, ID: holderID, Name: "the temporary VM", Reason: "leftovers"},
		)
		plan.Diagnostics.AddWarning(fmt.Sprintf("The move of disk %s was interrupted", m.id), fmt.Sprintf(
			"This apply finishes it, starts any VM that it shut down, and removes the temporary VM %s. "+
				"Do not delete that VM yourself.", holderID))
	}
	moves := (m.copies() || m.changesNode) && m.check(ctx, c)
	if moves {
		m.possible = m.possible || c == nil
		m.announce()
	}
	if moves || m.unfinished {
		markUnknown(plan, "id", "path_in_datastore", "owner_id", "tracked_since")
	}
	if moves && slices.Contains(m.causes, "datastore_id") {
		markUnknown(plan, "file_format")
	}
}

// warnOfStaying warns that an attached disk moves to the configured node only together with its VM. It is silent
// if node_name is as it was, since the VM has then taken the disk to another node.
func (m movePlan) warnOfStaying(ctx context.Context, c *engine.Client) {
	node := m.Planned.String("node_name")
	if c == nil || node == "" || node == m.Prior.String("node_name") {
		return
	}
	if storage, _, _ := findStorage(ctx, c, node, m.Planned.String("datastore_id")); storage.Shared {
		return
	}
	m.Diagnostics.AddAttributeWarning(path.Root("node_name"),
		fmt.Sprintf("Disk %s goes to node %q only with VM %d", m.id, node, m.slots[0].guest), fmt.Sprintf(
			"It is on local storage of node %q, where that VM has it. "+
				"If the VM has the same node_name and migrate = true, "+
				"its migration takes the disk along. Otherwise the disk moves once no VM has it.",
			locationOf(m.Prior).node,
		))
}

// check reports whether to plan the move. An obstacle fails the plan only if the user edited the
// configuration, because an error about someone else's change would also block a destroy.
func (m movePlan) check(ctx context.Context, c *engine.Client) bool {
	if c == nil || m.possible || m.unfinished || !m.guestOwned && c.Getenv(engine.SkipPlanChecksVariable) != "" {
		return true
	}
	err := m.obstacle(ctx, c)
	if err == nil {
		return true
	}
	attribute := append(m.causes, "node_name")[0]
	summary := fmt.Sprintf("Disk %s cannot be moved safely", m.id)
	edited := len(m.causes) > 0 || !tfvalue.Equal(m.Planned["node_name"], m.Prior["node_name"])
	switch {
	case m.guestOwned:
		m.Diagnostics.AddWarning(
			fmt.Sprintf("Disk %s belongs to guest %d, and would be deleted with it", m.id, m.Prior.Int("owner_id")),
			fmt.Sprintf("Someone moved it. It cannot be made a standalone disk again yet: %v.", err),
		)
	case edited:
		m.Diagnostics.AddAttributeError(path.Root(attribute), summary,
			fmt.Sprintf("The change of %s is refused: %v. %s", attribute, err, fmt.Sprintf(replaceAdvice, attribute)))
	default:
		m.Diagnostics.AddWarning(summary, err.Error()+".")
	}
	// A changed attribute is an update in any case, and apply then reports the obstacle.
	return len(m.causes) > 0
}

// obstacle returns the reason why the move cannot be made safely, or nil.
func (m movePlan) obstacle(ctx context.Context, c *engine.Client) error {
	for _, a := range m.slots {
		if a.running && c.Restart == generic.RestartNever {
			return errRestartForbidden(a)
		}
	}
	to := destinationOf(m.Planned)
	if m.Config.Null("file_format") {
		to.format = ""
	}
	if _, err := c.CheckStorage(ctx, cmp.Or(to.node, locationOf(m.Prior).node), to.storage, "images"); err != nil {
		return err
	}
	if _, found, err := findStorage(ctx, c, to.node, to.storage); !found || err != nil {
		return nil //nolint:nilerr // this run may create the storage, and apply checks again
	}
	from := observation{location: locationOf(m.Prior), listed: engine.Volume{
		Format: m.Prior.String("file_format"), Owner: cmp.Or(m.Prior.Int("owner_id"), engine.DiskOwner),
	}}
	_, err := planCheckedRoute(ctx, c, &from, to)
	return err
}

// announce adds the move's effects and warnings to the plan.
func (m movePlan) announce() {
	reason := "node_name"
	if len(m.causes) > 0 {
		reason = m.causes[0]
	} else if m.guestOwned {
		reason = "owner_id"
	}
	add := func(kind effect.Kind, id, name string, size int64) {
		m.Effects = append(m.Effects, effect.Effect{
			Kind: kind, ID: id, Name: name, Size: size, Reason: reason, Possible: m.possible,
		})
	}
	add(effect.Migrate, m.id, "the disk", m.Prior.Int("actual_size")*gibibyte)
	if len(m.slots) > 0 {
		add(effect.Detach, m.id, "the disk", 0)
	}
	verb := "will"
	if m.possible {
		verb = "may"
	}
	for _, a := range m.slots {
		add(effect.Detach, a.slotID(), a.slot+" of VM "+a.guestID(), 0)
		if !a.running {
			continue
		}
		add(effect.Restart, a.guestID(), "VM "+a.guestID(), 0)
		m.Diagnostics.AddWarning(fmt.Sprintf("VM %d %s restart to move disk %s", a.guest, verb, m.id), fmt.Sprintf(
			"The cause is %s. Unless the disk is replaced, the VM is shut down, is off while %d GiB are copied, "+
				"and then starts with the copy.", reason, m.Prior.Int("actual_size")))
	}
}

// cleanupEffects returns the effects of finishing an interrupted move.
func cleanupEffects(values tfvalue.Object) effect.List {
	const reason = "an interrupted move"
	var effects effect.List
	add := func(kind effect.Kind, id, name string) {
		effects = append(effects, effect.Effect{Kind: kind, ID: id, Name: name, Reason: reason})
	}
	for _, id := range values.Strings("leftovers") {
		if id != holderID {
			add(effect.DeleteData, id, "a spare copy")
			continue
		}
		add(effect.Delete, id, "the temporary VM")
		for _, a := range attachmentsOf(values) {
			if a.running {
				add(effect.Start, a.guestID(), "VM "+a.guestID())
			}
		}
	}
	return effects
}
