package certificate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// asRoot prefers root's session, the only one that may even read an account.
func asRoot(c *engine.Client) *engine.Client {
	if root, ok := c.Root(); ok {
		return root
	}
	return c
}

type accounts struct{ generic.Store }

// Read keeps the declared contacts where the authority stores none, as Let's Encrypt does.
func (s accounts) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	contacts := doc.Strings("account.contact")
	for i := range contacts {
		contacts[i] = strings.TrimPrefix(contacts[i], "mailto:")
	}
	declared := req.Values.String("contact")
	addresses := strings.FieldsFunc(declared, func(r rune) bool { return strings.ContainsRune(",; ", r) })
	if doc["contact"] = strings.Join(contacts, ","); len(contacts) == 0 || slices.Equal(contacts, addresses) {
		doc["contact"] = declared
	}
	return doc, nil
}

// accountDetails serves the data source, in which the name may be left out.
type accountDetails struct {
	generic.Store
	client *engine.Client
}

func (s accountDetails) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return s.client.Get(ctx, engine.At("/cluster/acme/account/{name}", cmp.Or(req.Values.String("name"), "default")), nil)
}
