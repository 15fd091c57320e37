package engine

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// A VM's marks (see [guest.IsMark]) are words at the end of its comment. Unlike tags, a comment can
// be written and searched by every login, and needs no other object on the engine.

// TakeMarks removes the marks from the comment in a VM's document, and returns them.
func TakeMarks(vm wire.Object) (marks []string) {
	words := slices.DeleteFunc(strings.Split(vm.String("comment"), " "), func(word string) bool {
		if guest.IsMark(word) {
			marks = append(marks, word)
		}
		return guest.IsMark(word)
	})
	if len(marks) > 0 {
		vm.Set("comment", strings.Join(words, " "))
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

// MarkedVMs lists at least the VMs that have a mark with this prefix.
func (c *Client) MarkedVMs(ctx context.Context, prefix string) ([]wire.Object, error) {
	return c.List(ctx, Call{Op: "ListVms", Query: url.Values{"search": {searchTerm("comment", "*"+prefix+"*")}}})
}
