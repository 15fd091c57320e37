package engine

import (
	"context"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// A VM's marks (see [guest.IsMark]) are words at the end of its comment. Unlike a tag, a comment can
// be written and searched by every login, and it needs no other object on the engine.

// SplitMarks separates a VM's comment into the user's text and the marks.
func SplitMarks(comment string) (text string, marks []string) {
	var words []string
	for word := range strings.SplitSeq(comment, " ") {
		if guest.IsMark(word) {
			marks = append(marks, word)
		} else {
			words = append(words, word)
		}
	}
	return strings.Join(words, " "), marks
}

// TakeMarks removes the marks from the comment in a VM's document, and returns them.
func TakeMarks(vm wire.Object) []string {
	text, marks := SplitMarks(vm.String("comment"))
	if len(marks) > 0 {
		vm.Set("comment", text)
	}
	return marks
}

// WithMarks returns the comment that holds a user's text and these marks.
func WithMarks(text string, marks []string) string {
	if text == "" {
		return strings.Join(marks, " ")
	}
	return strings.Join(append([]string{text}, marks...), " ")
}

// ListMarkedVMs returns the VMs that have a mark with this prefix. The search is inexact, so the result
// may include other VMs.
func (c *Client) ListMarkedVMs(ctx context.Context, prefix string) ([]*api.Vm, error) {
	search := searchTerm("comment", "*"+prefix+"*")
	return List(ctx, c, api.ListVms(api.ListVmsParams{Search: &search}))
}
