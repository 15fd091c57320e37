package review

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/effect/change"
)

// replacementReasons explains the replacements that no attribute causes.
var replacementReasons = map[string]string{
	"replace_because_tainted": "it is tainted",
	"replace_by_request":      "-replace asks for it",
	"replace_by_triggers":     "replace_triggered_by asks for it",
}

// keptOnDestroy says what stays when a resource is destroyed that has the id of another object.
var keptOnDestroy = map[string]string{
	"ovirt_disk_attachment":          "the disk stays",
	"ovirt_disk_attachments":         "the VM and the disks stay",
	"ovirt_disk_resize":              "the disk stays",
	"ovirt_vm_affinity_group":        "the VM stays",
	"ovirt_vm_disks_resize":          "the VM and the disks stay",
	"ovirt_vm_graphics_consoles":     "the VM stays",
	"ovirt_vm_optimize_cpu_settings": "the VM stays",
	"ovirt_vm_start":                 "the VM stays",
}

const unknownEffects = "the plan does not state its effects; " +
	"plan again with the current virtform provider, and without -refresh=false"

func (r *reviewer) addChange(c *resourceChange) error {
	actions := c.Change.Actions
	switch {
	case len(actions) == 0 || c.Address == "" || c.Type == "":
		return errShape
	case c.Mode == tfjson.DataResourceMode:
		return nil
	case !isOurs(c.Type):
		if !actions.NoOp() {
			r.others++
		}
		return nil
	}
	var lines []Line
	if c.Change.Importing != nil {
		res := r.open(c)
		lines = append(lines, newLine(Import, res.describe(res.before), ""))
	}
	if c.PreviousAddress != "" && c.PreviousAddress != c.Address {
		lines = append(lines, newLine(Move, "", "its address was "+c.PreviousAddress))
	}
	var planned differences
	if !actions.NoOp() {
		res := r.open(c)
		if res.before != nil && res.after != nil {
			planned = differencesOf(res)
		}
		more, err := res.lines(planned)
		if err != nil {
			return err
		}
		lines = append(lines, more...)
	}
	if c.Deposed == "" {
		// Most of a replacement's differences are values that the engine will choose, which are never drift.
		r.drift.planned[c.Address] = slices.Clone(slices.DeleteFunc(planned, func(d difference) bool {
			return d.to == unknownText && actions.Replace() && (d.computed || d.parent != "" || d.from == noneText)
		}))
	}
	r.add(c.Address, c.Deposed, lines...)
	return nil
}

func (r *reviewer) addDeferred(deferred *struct {
	Reason string         `json:"reason"`
	Change resourceChange `json:"resource_change"`
},
) error {
	if c := deferred.Change; isOurs(c.Type) && c.Mode != tfjson.DataResourceMode {
		r.add(c.Address, c.Deposed, newLine(Defer, "", "left to a later plan: "+deferred.Reason))
	}
	return nil
}

func (r *reviewer) add(address, deposed string, lines ...Line) {
	for _, line := range lines {
		line.Address, line.Deposed = address, deposed
		r.lines = append(r.lines, line)
	}
}

func newLine(kind effect.Kind, object, reason string) Line {
	return Line{Kind: kind, Object: object, Reason: reason, Categories: categoriesOf(kind)}
}

func unknownLine(reason string) Line {
	line := newLine(Unknown, "", reason)
	line.Possible = true
	return line
}

// lines returns a line for the change itself, and one for each of its effects.
func (res *resource) lines(planned differences) ([]Line, error) {
	effects, err := change.ReadJSON(&res.plain)
	if err != nil {
		return nil, err
	}
	destroys := res.does(tfjson.ActionDelete)
	writes := res.does(tfjson.ActionCreate) || res.does(tfjson.ActionUpdate)
	var lines []Line
	for _, action := range res.Change.Actions {
		switch {
		case action == tfjson.ActionDelete:
			lines = append(lines, res.destroyLines(effects.Destroy, writes)...)
		case action == tfjson.ActionCreate && destroys:
		case action == tfjson.ActionCreate:
			lines = append(lines, newLine(Create, res.describe(res.after), ""))
		case action == tfjson.ActionUpdate:
			lines = append(lines, newLine(Update, res.describe(res.before), changedAttributes(planned)))
		case action == tfjson.ActionForget:
			lines = append(lines, newLine(Forget, res.describe(res.before), "it stays on the engine"))
		default:
			lines = append(lines, unknownLine(fmt.Sprintf("this virtform does not know the action %q", action)))
		}
	}
	if writes && effects.HasPlanned {
		lines = append(lines, res.plannedLines(effects, planned)...)
	}
	// A type that is not ours may do anything to an object that exists.
	hasEffects := res.typ != nil && res.typ.Effects || res.typ == nil && res.before != nil
	if hasEffects && (destroys && !effects.HasDestroy || writes && !effects.HasPlanned) {
		lines = append(lines, unknownLine(unknownEffects))
	}
	return lines, nil
}

// describe names the resource's object.
func (res *resource) describe(values map[string]any) string {
	name := cmp.Or(asText(values["name"]), asText(values["alias"]), asText(values["file_name"]))
	for _, initialization := range asList(values["initialization"]) {
		name = cmp.Or(name, asText(asObject(initialization)["hostname"]))
	}
	if name != "" && name != secretText {
		name = strconv.Quote(name)
	}
	switch {
	case !res.isGuest():
		return name
	case strings.HasSuffix(res.Type, "container"):
		return strings.TrimSpace("container " + cmp.Or(name, asText(values["vm_id"])))
	}
	return strings.TrimSpace("VM " + cmp.Or(name, asText(values["vm_id"])))
}

// changedAttributes lists the top-level attributes that an update sets.
func changedAttributes(planned differences) string {
	var names []string
	for _, d := range planned {
		if !d.computed {
			names = append(names, d.root())
		}
	}
	return strings.Join(slices.Compact(names), ", ")
}

func (res *resource) whyReplaced() string {
	var names []string
	for _, path := range res.Change.ReplacePaths {
		if len(path) > 0 {
			names = append(names, asText(path[0]))
		}
	}
	slices.Sort(names)
	return cmp.Or(replacementReasons[res.Reason], strings.Join(slices.Compact(names), ", "))
}

// destroyLines takes a destroy's effects from the prior state, since core may hide a replacement from the provider.
func (res *resource) destroyLines(effects effect.List, replaced bool) []Line {
	own := newLine(Destroy, res.describe(res.before), "")
	reasons := []string{keptOnDestroy[res.Type]}
	if replaced {
		own.Kind = Replace
		reasons = slices.Insert(reasons, 0, res.whyReplaced())
	}
	if res.typ != nil && !res.typ.Effects {
		reasons = append(reasons, res.typ.DestroyWarning)
	}
	own.Reason = strings.Join(slices.DeleteFunc(reasons, func(text string) bool { return text == "" }), "; ")
	id := asText(asObject(res.plain.Before)["id"])
	if keptOnDestroy[res.Type] == "" {
		own.ID = id
	}

	runs := res.isGuest() && res.before["status"] != "down" && res.before["started"] != false
	if runs {
		own.Categories = append(own.Categories, Stopping)
	}
	if replaced && (runs || len(effects.OfKind(effect.Stop))+len(effects.OfKind(effect.PowerOff)) > 0) {
		own.Categories = append(own.Categories, Restarting)
	}
	lines := []Line{own}
	for _, e := range effects {
		if e.Kind != effect.Delete || e.ID != id {
			lines = append(lines, res.effectLine(e))
		}
	}
	return append(lines, res.unreferencedVolumes(id)...)
}

// unreferencedVolumes returns a line for the volumes that a Proxmox VE guest does not list, if its destroy frees them.
// Only the plan of a destroy looks for them, and core lets it record them nowhere that we can see.
func (res *resource) unreferencedVolumes(id string) []Line {
	const option = "delete_unreferenced_disks_on_destroy"
	frees := res.isGuest() && strings.HasPrefix(res.Type, "proxmox_") && res.before[option] != false
	if !frees || res.Change.Actions.Replace() {
		return nil
	}
	line := newLine(effect.DeleteData, "any other volume that is named with the id "+id, "")
	line.Possible = true
	if _, hasOption := res.fields().Find(option); hasOption {
		line.Reason = "to keep those, first apply " + option + " = false"
	}
	return []Line{line}
}

func (res *resource) plannedLines(effects change.JSON, planned differences) []Line {
	restarts := len(effects.Planned.OfKind(effect.Restart)) > 0 && len(effects.Planned.OfKind(effect.Stop)) == 0
	var lines []Line
	for _, e := range effects.Planned {
		if e.Possible {
			e = res.describePossible(e, effects, planned)
		}
		line := res.effectLine(e)
		switch {
		case e.Kind == effect.Detach && slices.ContainsFunc(effects.Planned.OfKind(effect.DeleteData), sameObject(e)):
			continue
		case e.Kind == effect.Restart:
			line.Group = asText(res.after["restart_group"])
			// The reason is unknown if an unknown value may add to it.
			if changed := changedAttributes(planned); line.Reason == "" && changed != "" {
				line.Reason = "one or more of " + changed
			}
		case e.Kind == effect.PowerOff && restarts:
			// The guest runs again afterwards.
			line.Categories = categoriesOf(effect.Restart)
		}
		lines = append(lines, line)
	}
	return lines
}

func sameObject(e effect.Effect) func(effect.Effect) bool {
	return func(other effect.Effect) bool { return e.ID != "" && other.ID == e.ID }
}

// sizeAndID matches the end of a disk's name in oVirt's destroy effects.
var sizeAndID = regexp.MustCompile(` \(\w+, id [\w-]+\)$`)

func (res *resource) effectLine(e effect.Effect) Line {
	line := newLine(e.Kind, e.Name, e.Reason)
	line.ID, line.Size, line.Possible = e.ID, e.Size, e.Possible
	if e.Kind == effect.Delete && strings.HasPrefix(e.Name, "VM ") {
		// A VM that goes with its pool or its storage domain may be running.
		line.Categories = append(line.Categories, Stopping)
	}
	switch {
	case sizeAndID.MatchString(e.Name):
		line.Object = "disk " + sizeAndID.ReplaceAllString(e.Name, "")
	case e.Name == "":
		line.Object = e.ID
	case strings.HasPrefix(e.Name, "the ") && !strings.Contains(e.Name, e.ID) && !uuidPattern.MatchString(e.ID):
		line.Object += " (" + e.ID + ")"
	}
	return line
}
