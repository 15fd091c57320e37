package firewall

import (
	"context"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// aliasStore manages an alias, which can be renamed in place.
type aliasStore struct{ generic.Store }

func (s aliasStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := readRenamed(req, func(req *generic.Request) (wire.Object, error) { return s.Store.Read(ctx, req) })
	// The cluster drops the prefix length of a single address.
	if written := req.Values.String("cidr"); err == nil && sameAddress(written, doc.String("cidr")) {
		doc["cidr"] = written
	}
	return doc, err
}

// Update renames the alias if needed. A change of case alone is no rename: the cluster stores the
// name as the path spells it.
func (s aliasStore) Update(ctx context.Context, req *generic.Request) error {
	if old, name := req.Current.String("name"), req.Values.String("name"); !strings.EqualFold(old, name) {
		req = withName(req, old)
		req.Body["rename"] = name
	}
	return s.Store.Update(ctx, req)
}
