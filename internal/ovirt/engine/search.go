package engine

import (
	"context"
	"maps"
	"net/url"
	"regexp"
	"slices"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The search language has no escapes, and the engine returns an empty list for a query that it cannot
// parse. So searchTerm replaces special characters with wildcards.
var specialCharacters = regexp.MustCompile(`[^0-9A-Za-z._-]+`)

// searchTerm returns a query for the objects whose field has this value. It may match others too.
func searchTerm(field, value string) string {
	return field + "=" + specialCharacters.ReplaceAllString(value, "*")
}

// FindByName returns the items of a searchable collection with exactly this name.
func (c *Client) FindByName(ctx context.Context, list api.Call, name string) ([]wire.Object, error) {
	query := url.Values{"search": {searchTerm("name", name)}}
	maps.Copy(query, list.Query)
	list.Query = query
	items, err := c.List(ctx, list)
	return slices.DeleteFunc(items, func(item wire.Object) bool { return item.String("name") != name }), err
}
