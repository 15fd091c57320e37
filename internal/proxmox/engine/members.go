package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/property"
)

// Member describes a listed guest to its restart group, which needs to know only whether it runs.
func (g Guest) Member() guest.Member {
	power := guest.Stopped
	if g.Status == "running" && !g.Paused {
		power = guest.Running
	}
	marks := slices.DeleteFunc(property.SplitList(g.Tags), func(tag string) bool { return !guest.IsMark(tag) })
	return guest.Member{
		Status: guest.Status{ID: strconv.FormatInt(g.ID, 10), Power: power, Marks: marks},
		Name:   fmt.Sprintf("%q (%d)", g.Name, g.ID),
	}
}

// GroupMembers is a [guest.MemberLister].
func (c *Client) GroupMembers(ctx context.Context, markPrefix string) ([]guest.Member, error) {
	tagged, err := c.GuestsTagged(ctx, markPrefix)
	members := make([]guest.Member, len(tagged))
	for i, listed := range tagged {
		members[i] = listed.Member()
	}
	return members, err
}
