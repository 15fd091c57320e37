package driver

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/api"
)

// A killed run saves no state, and an unused disk has no options. So a rebuild records what each volume is for
// in tags, which are hidden like the runtime's marks. A new disk cannot be tagged before it has a name, and until
// then it carries the proof as its serial number.

// DiskRole says what a volume is to a rebuild.
type DiskRole string

const (
	// rolePrepared is a fresh copy of an origin, from which nothing has booted.
	rolePrepared DiskRole = "next"
	// roleTrial is a new boot disk with which the VM has not been seen ready.
	roleTrial DiskRole = "trial"
	// roleFormer is the last boot disk that was good.
	roleFormer DiskRole = "former"
	// roleBoot is the boot disk after a rebuild that has finished.
	roleBoot DiskRole = "boot"
	// roleHelper is a temporary VM. Its note has the VM's id as subject, and the random end of its name as origin.
	roleHelper DiskRole = "helper"
)

// DiskNote is one such record. Subject and Origin are hashes of a volume's id and of what it was made from.
type DiskNote struct {
	Role    DiskRole `json:"role"`
	Subject string   `json:"subject"`
	Origin  string   `json:"origin"`
}

var noteTag = regexp.MustCompile(`^virtform-disk-([a-z]+)-([0-9a-f]+)-([0-9a-f]{10})-([0-9a-f]{6})$`)

func noteHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}

// noteOwner ends each of the guest's notes, so that one which a clone inherits means nothing.
func (g *Guest) noteOwner() string { return noteHash(formatID(g.ID))[:6] }

// takeNotes moves the guest's notes from its marks to [Guest.Notes]. Inherited ones stay among the marks,
// so that the runtime removes them.
func (g *Guest) takeNotes() {
	g.marks = slices.DeleteFunc(g.marks, func(mark string) bool {
		match := noteTag.FindStringSubmatch(mark)
		isOwn := match != nil && match[4] == g.noteOwner()
		if isOwn {
			g.Notes = append(g.Notes, DiskNote{Role: DiskRole(match[1]), Subject: match[2], Origin: match[3]})
		}
		return isOwn
	})
}

// hiddenTags returns the tags for these marks and notes.
func (g *Guest) hiddenTags(marks []string, notes []DiskNote) []string {
	tags := slices.Clone(marks)
	for _, note := range notes {
		tags = append(tags, fmt.Sprintf("virtform-disk-%s-%s-%s-%s", note.Role, note.Subject, note.Origin, g.noteOwner()))
	}
	return tags
}

// serialFor returns the serial number of a disk that is being prepared. The engine allows 20 characters.
func (g *Guest) serialFor(origin string) string { return "vf-" + g.noteOwner() + origin }

// IsBeingPrepared reports whether a slot holds a rebuild's new disk that has not been put aside yet.
func (g *Guest) IsBeingPrepared(slot string) bool {
	return strings.HasPrefix(g.Text(slot, "serial"), g.serialFor(""))
}

// noteOn returns the note on a volume, or the zero value.
func (g *Guest) noteOn(volume string) DiskNote {
	subject := noteHash(volume)
	for _, slot := range g.SlotsOf(volume) {
		if g.IsBeingPrepared(slot) {
			origin := strings.TrimPrefix(g.Text(slot, "serial"), g.serialFor(""))
			return DiskNote{Role: rolePrepared, Subject: subject, Origin: origin}
		}
	}
	return g.findNote(func(note DiskNote) bool { return note.Subject == subject })
}

func (g *Guest) findNote(matches func(DiskNote) bool) DiskNote {
	if i := slices.IndexFunc(g.Notes, matches); i >= 0 {
		return g.Notes[i]
	}
	return DiskNote{}
}

// putNotes replaces the notes that have the same subjects as these. One without a role is only removed.
func (m *Machine) putNotes(ctx context.Context, notes ...DiskNote) error {
	return m.writeHiddenTags(ctx, func(current *Guest) []string {
		all := slices.Clone(current.Notes)
		for _, note := range notes {
			all = slices.DeleteFunc(all, func(other DiskNote) bool { return other.Subject == note.Subject })
			if note.Role != "" {
				all = append(all, note)
			}
		}
		return current.hiddenTags(current.marks, all)
	})
}

// writeHiddenTags replaces the guest's marks and notes, and keeps its own tags.
func (m *Machine) writeHiddenTags(ctx context.Context, wanted func(current *Guest) []string) error {
	return m.Ensure(ctx, m.Timeouts.Write, func(current *Guest) (*api.Call, error) {
		hidden := wanted(current)
		if AnyOrder(tagsWith("", current.hiddenTags(current.marks, current.Notes))) == AnyOrder(tagsWith("", hidden)) {
			return nil, nil
		}
		params := api.PutNodeGuestConfigParams{Delete: new("tags")}
		if tags := tagsWith(current.Settings["tags"], hidden); tags != "" {
			params = api.PutNodeGuestConfigParams{Tags: new(tags)}
		}
		return current.withDigest(api.PutNodeGuestConfig(m.Ref(), params).Call), nil
	})
}
