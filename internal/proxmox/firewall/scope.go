package firewall

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// scoped changes a path of the generator's table to the firewall of the cluster, node or guest in values.
func scoped(template generic.Template, values tfvalue.Object) generic.Template {
	owner := "/cluster"
	switch {
	case values.Known("vm_id"):
		owner = "/nodes/{node_name}/qemu/{vm_id}"
	case values.Known("container_id"):
		owner = "/nodes/{node_name}/lxc/{container_id}"
	case values.String("node_name") != "":
		owner = "/nodes/{node_name}"
	}
	_, below, _ := strings.Cut(string(template), "/firewall")
	return generic.Template(owner + "/firewall" + below)
}

// hashedID returns the id of a firewall's rules or options: a hash of the API path, as in bpg/proxmox.
// An existing id is kept, so that it survives a guest's move to another node.
func hashedID(prefix, apiPath string, values tfvalue.Object) string {
	if values.Known("id") {
		return values.String("id")
	}
	return fmt.Sprintf("%s-%d", prefix, crc32.ChecksumIEEE([]byte(strings.TrimPrefix(apiPath, "/"))))
}

// scopedStore sends a type's operations to the firewall that the request names.
type scopedStore struct{ plain generic.Store }

func rescope(req *generic.Request) *generic.Request {
	moved, t := *req, *req.Type
	for _, op := range []**generic.Operation{&t.Create, &t.Read, &t.Update, &t.Delete, &t.List} {
		if *op != nil {
			*op = new(**op)
			(*op).Path = scoped((*op).Path, req.Values)
		}
	}
	moved.Type = &t
	return &moved
}

func (s scopedStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return s.plain.Create(ctx, rescope(req))
}

func (s scopedStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return s.plain.Read(ctx, rescope(req))
}

func (s scopedStore) Update(ctx context.Context, req *generic.Request) error {
	return s.plain.Update(ctx, rescope(req))
}

func (s scopedStore) Delete(ctx context.Context, req *generic.Request) error {
	return s.plain.Delete(ctx, rescope(req))
}

func (s scopedStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	return s.plain.List(ctx, rescope(req))
}

// optionsStore manages a guest's options.
type optionsStore struct{ generic.Store }

func (s optionsStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	if err == nil {
		apiPath, _ := engine.PathOf(rescope(req).Type.Read, req)
		doc["id"] = hashedID("options", apiPath.String(), req.Values)
	}
	return doc, err
}

func namesGuest(values tfvalue.Object) bool {
	return !values.Null("vm_id") || !values.Null("container_id")
}

func validateScope(config tfvalue.Object, diags *diag.Diagnostics) {
	if !namesGuest(config) {
		return
	}
	generic.RequireOne("vm_id", "container_id")(config, diags)
	_, guestKnown := guestOf(config)
	if guestKnown && !config.Unknown("node_name") && config.String("node_name") == "" {
		diags.AddAttributeError(path.Root("node_name"), "Missing node_name",
			"Set node_name to the node that has the guest.")
	}
}

func validateClusterOrGuest(config tfvalue.Object, diags *diag.Diagnostics) {
	validateScope(config, diags)
	if config.String("node_name") != "" && !namesGuest(config) {
		diags.AddAttributeError(path.Root("node_name"), "A node has no aliases or IP sets",
			"Set vm_id or container_id for a guest's, "+
				"or remove node_name for the cluster's, which a node's rules can use.")
	}
}

// planScope replaces an object that moves to another firewall. A guest takes its firewall along, so a
// guest's node may change in place.
func planScope(plan *generic.Planning) {
	owners := []string{"vm_id", "container_id"}
	if !namesGuest(plan.Planned) {
		owners = append(owners, "node_name")
	}
	for _, name := range owners {
		if plan.Prior != nil && (plan.Planned.Unknown(name) || plan.Planned.String(name) != plan.Prior.String(name)) {
			plan.Replace = append(plan.Replace, name)
		}
	}
}
