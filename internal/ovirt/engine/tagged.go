package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// TagNames returns the sorted names of the tags of an object that was listed with them.
func TagNames(object wire.Object) []string {
	names := []string{}
	for _, tag := range object.Objects("tags.tag") {
		names = append(names, tag.String("name"))
	}
	slices.Sort(names)
	return names
}

// ListFollowing lists the objects of a data source that have its name and tags, each together with the
// collections that the links name. The engine passes a search on to the links, so they must be collections that
// ignore it, as tags, NICs and reported devices do.
func (c *Client) ListFollowing(ctx context.Context, req *generic.Request, links ...string) ([]wire.Object, error) {
	tags := req.Values.Strings("tags")
	if len(tags) > 0 && !slices.Contains(links, "tags") {
		links = append(links, "tags")
	}
	call := CallOf(req.Type.List, req)
	call.Query.Set("follow", strings.Join(links, ","))
	objects, err := c.listNamed(ctx, call, req.Filter)
	if err != nil {
		return nil, fmt.Errorf("listing with %s, which the login must be allowed to read: %w",
			strings.Join(links, " and "), err)
	}
	lacksTags := func(object wire.Object) bool { return !generic.HasTags(TagNames(object), tags) }
	return slices.DeleteFunc(objects, lacksTags), nil
}
