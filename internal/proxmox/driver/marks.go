package driver

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/property"
)

// The runtime's marks are stored as tags, because the cluster's listing includes tags. The token that proves
// that this provider created a guest is stored as the last line of the description, because that is the only
// value that every kind of create request accepts.

const tokenLineStart = "virtform-create-"

var tokenLine = regexp.MustCompile(`\s*` + tokenLineStart + `([0-9a-f-]{36})\s*$`)

func withToken(description, token string) string {
	return strings.TrimLeft(Trimmed(description)+"\n\n", "\n") + tokenLineStart + token
}

// splitTags separates the runtime's marks from a guest's own tags.
func splitTags(text string) (tags, marks []string) {
	for _, tag := range property.SplitList(text) {
		if guest.IsMark(tag) {
			marks = append(marks, tag)
		} else {
			tags = append(tags, tag)
		}
	}
	return tags, marks
}

// hideMarks takes the marks and the token out of settings that were just read.
func (g *Guest) hideMarks() {
	set := func(key, text string) {
		g.Settings[key] = text
		if text == "" {
			delete(g.Settings, key)
		}
	}
	if tags, marks := splitTags(g.Settings["tags"]); len(marks) > 0 {
		g.marks = marks
		g.takeNotes()
		g.Interrupted = guest.Status{ID: formatID(g.ID), Marks: g.marks}.Interrupted()
		set("tags", strings.Join(tags, ";"))
	}
	if match := tokenLine.FindStringSubmatch(g.Settings["description"]); match != nil {
		g.token = match[1]
		set("description", strings.TrimSuffix(g.Settings["description"], match[0]))
	}
}

// tagsWith returns the value of the "tags" key for these tags and marks.
func tagsWith(tags string, marks []string) string {
	return strings.Join(slices.Concat(property.SplitList(tags), marks), ";")
}

// SetMarks implements [guest.Applier].
func (m *Machine) SetMarks(ctx context.Context, marks []string) error {
	err := m.writeHiddenTags(ctx, func(current *Guest) []string { return current.hiddenTags(marks, current.Notes) })
	if err == nil {
		m.marks = marks
	}
	return err
}

// Members implements [guest.Applier].
func (m *Machine) Members(ctx context.Context, markPrefix string) ([]guest.Member, error) {
	return m.Client.GroupMembers(ctx, markPrefix)
}
