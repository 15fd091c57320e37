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
// collections that the links name. It sends no search, because the engine would apply that to the links too.
func (c *Client) ListFollowing(ctx context.Context, req *generic.Request, links ...string) ([]wire.Object, error) {
	tags := req.Values.Strings("tags")
	if len(tags) > 0 && !slices.Contains(links, "tags") {
		links = append(links, "tags")
	}
	call := CallOf(req.Type.List, req)
	call.Query.Set("follow", strings.Join(links, ","))
	objects, err := c.List(ctx, call)
	if err != nil {
		return nil, fmt.Errorf("listing with %s, which the login must be allowed to read: %w",
			strings.Join(links, " and "), err)
	}
	return slices.DeleteFunc(objects, func(object wire.Object) bool {
		otherName := req.Filter.Has("name") && object.String("name") != req.Filter.String("name")
		return otherName || !generic.HasTags(TagNames(object), tags)
	}), nil
}
