package guest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/effect"
)

// destroyEffects returns what destroying a guest does to its disks.
func destroyEffects(disks []Disk) effect.List {
	effects := make(effect.List, len(disks))
	for i, disk := range disks {
		effects[i] = effect.Effect{Kind: disk.OnDestroy, ID: disk.ID, Name: disk.Name, Size: disk.Size}
	}
	slices.SortStableFunc(effects, func(a, b effect.Effect) int { return cmp.Compare(a.ID, b.ID) })
	return effects
}

func diskNames(disks []Disk, keep func(Disk) bool) []string {
	var names []string
	for _, disk := range disks {
		if keep(disk) {
			names = append(names, disk.Name)
		}
	}
	return names
}

// describeDestroy says which disks go with the guest and which stay. The note is the driver's.
func describeDestroy(disks []Disk, note string) string {
	deleted := diskNames(disks, func(d Disk) bool { return d.OnDestroy != effect.Detach })
	kept := diskNames(disks, func(d Disk) bool { return d.OnDestroy == effect.Detach })
	text := "Deleted with it: " + cmp.Or(list(deleted), "no disk") + "."
	if len(kept) > 0 {
		text += " Detached and kept, unless a resource of their own is destroyed or replaced too: " + list(kept) + "."
	}
	return strings.TrimSpace(text + " " + note)
}

// checkUnprotected fails the plan, before anything that depends on the guest is destroyed.
func (c *call[S]) checkUnprotected() bool {
	attribute := c.traits.ProtectionAttribute
	if !c.Prior.Bool(attribute) {
		return true
	}
	c.Diagnostics.AddAttributeError(path.Root(attribute), c.priorName+" cannot be destroyed", fmt.Sprintf(
		"It is protected, and the provider never lifts delete protection by itself. Apply %s = false first.", attribute))
	return false
}

func (c *call[S]) planDestroy(ctx context.Context) {
	if !c.checkUnprotected() {
		return
	}
	note := c.session.PlanDestroy(ctx, false)
	disks := c.session.Disks()
	c.private.Plan = &privatePlan{Destroy: destroyEffects(disks)}
	if len(disks) > 0 {
		c.Diagnostics.AddWarning("Destroying "+c.priorName+" deletes its own disks", describeDestroy(disks, note))
	}
}

// planReplacement warns of the disks that go with the guest, and refuses to lose one that holds data.
func (c *call[S]) planReplacement(ctx context.Context, plan *Plan[S]) {
	c.checkUnprotected()
	note := c.session.PlanDestroy(ctx, true)
	disks, causes, at := c.session.Disks(), list(plan.Replace), path.Root(plan.Replace[0])
	if data := diskNames(disks, func(d Disk) bool { return d.HasData }); len(data) > 0 {
		summary := fmt.Sprintf("Replacing %s would delete its data: %s", c.priorName, list(data))
		c.Diagnostics.AddAttributeError(at, summary, fmt.Sprintf(
			"A change of %[1]s needs another guest, and those disks would be deleted with this one. "+
				"To keep the guest, add %[1]s to lifecycle.ignore_changes. "+
				c.rebuildAdvice()+
				"To keep the data, put it on a standalone disk (%[2]s) and apply that first. "+
				"To give the data up, run `tofu taint` on the guest, or set delete_on_remove = true.",
			causes, c.traits.StandaloneDisk))
		return
	}
	detail := describeDestroy(disks, note)
	if slices.ContainsFunc(plan.Replace, plan.Values.Unknown) {
		detail += " The new value is known only after apply, which counts as a change."
	}
	summary := fmt.Sprintf("%s will be replaced to change %s, and its disks go with it", c.priorName, causes)
	c.Diagnostics.AddAttributeWarning(at, summary, detail)
	group := c.groups.named(c.Prior.String("restart_group"))
	c.warnOfGroupReplacement(group, cmp.Or(c.Prior.String(c.traits.NameAttribute), c.priorName))
}

// warnOfGroupReplacement warns from the second member on. A plan sees its guests one by one.
func (c *call[S]) warnOfGroupReplacement(group *group, member string) {
	if replaced := group.noteReplaced(member); len(replaced) > 1 {
		c.Diagnostics.AddWarning(
			fmt.Sprintf("This plan replaces several members of %s together", group.label),
			fmt.Sprintf("Among them are %s. A group orders restarts, not replacements, so they will be down "+
				"at the same time. To replace them one at a time, apply each with -target.", list(replaced)))
	}
}
