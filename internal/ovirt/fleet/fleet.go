// Package fleet is the part of adopt that knows oVirt.
package fleet

import (
	"context"
	"errors"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/schemas"
	"github.com/virtform/virtform/internal/ovirt/vm"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Fleet implements [adopt.Fleet].
type Fleet struct {
	Client *engine.Client
	// Tagged is true if the listing needs each VM's tags. They cost the engine one query for each VM.
	Tagged bool

	// templates holds the templates by id.
	templates map[string]wire.Object
}

// Guests lists the VMs, and reads the templates that Trim compares them with.
func (f *Fleet) Guests(ctx context.Context) ([]adopt.Guest, error) {
	var params api.ListVmsParams
	if f.Tagged {
		params.Follow = new("tags")
	}
	vms, err := f.Client.ListAll(ctx, api.ListVms(params).Call)
	if err != nil {
		return nil, err
	}
	clusters, err := f.listByID(ctx, api.ListClusters().Call)
	if err != nil {
		return nil, err
	}
	// The API description lacks this parameter, but the engine accepts it.
	whole := api.ListTemplatesParams{Extra: wire.Object{"all_content": true}}
	if f.templates, err = f.listByID(ctx, api.ListTemplates(whole).Call); err != nil {
		return nil, err
	}
	guests := make([]adopt.Guest, len(vms))
	for i, doc := range vms {
		id, name, cluster := doc.String("id"), doc.String("name"), doc.String("cluster.id")
		guests[i] = adopt.Guest{
			Definition: schemas.VMResource, Name: name, ImportID: id + vm.WholeSuffix,
			Keys:      tfvalue.Object{"id": tfvalue.String(id)},
			Places:    map[string][]string{"cluster": {cluster, clusters[cluster].String("name")}},
			LeaveOut:  otherManager(doc),
			Temporary: vm.IsBuilder(id, name) || strings.HasPrefix(name, engine.BuilderPrefix),
		}
		for _, tag := range doc.Objects("tags.tag") {
			guests[i].Tags = append(guests[i].Tags, tag.String("name"))
		}
	}
	return guests, nil
}

// listByID returns a listing by id. It is empty if the login may not read it.
func (f *Fleet) listByID(ctx context.Context, list api.Call) (map[string]wire.Object, error) {
	docs, err := f.Client.List(ctx, list)
	if err != nil && !errors.Is(err, engine.ErrForbidden) {
		return nil, err
	}
	byID := map[string]wire.Object{}
	for _, doc := range docs {
		byID[doc.String("id")] = doc
	}
	return byID, nil
}

// otherManager says what else manages a VM, or returns "".
func otherManager(doc wire.Object) string {
	switch origin := doc.String("origin"); {
	case strings.HasSuffix(origin, "hosted_engine"), doc.String("name") == "HostedEngine":
		return "they run the engine itself"
	case doc.Has("vm_pool.id"):
		return "their VM pool manages them"
	case origin == "external", origin == "kubevirt":
		return "they were started outside the engine"
	}
	return ""
}

// Refused reports whether the engine answered with a fault of its own.
func (*Fleet) Refused(err error) bool {
	var fault *engine.Fault
	return errors.Is(err, engine.ErrForbidden) || errors.As(err, &fault) && fault.Reason+fault.Detail != ""
}

// NodeAttribute returns "", because an id names the same object on every host.
func (*Fleet) NodeAttribute() string { return "" }
