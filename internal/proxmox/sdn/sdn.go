// Package sdn makes the SDN resources apply their changes, which Proxmox VE only stages.
package sdn

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns "sdn", which serves every SDN object, and "sdn_applier".
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"sdn": {
			Store:    func(c *engine.Client, plain generic.Store) generic.Store { return store{plain, c} },
			Validate: validateSubnet,
			Plan:     planStaged,
		},
		"sdn_applier": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store { return applier{plain, c} },
		},
	}
}

// objectOf identifies the object of a request by its kind and the arguments of its path.
func objectOf(req *generic.Request) engine.SDNObject {
	kind, args := kindOf(req.Type.Read), req.Type.Read.Args(req.Values)
	if kind == "subnet" {
		args = args[1:] // A subnet's id is unique without its VNet.
	}
	return engine.SDNObject{Kind: kind, ID: strings.Join(args, "/")}
}

// kindOf reads "zone" from "/cluster/sdn/zones" or "/cluster/sdn/zones/{id}".
func kindOf(op *generic.Operation) string {
	isParameter := func(segment string) bool { return strings.Contains(segment, "{") }
	segments := slices.DeleteFunc(strings.Split(string(op.Path), "/"), isParameter)
	if kind := strings.TrimSuffix(segments[len(segments)-1], "s"); kind != "node" {
		return kind
	}
	return "fabric node"
}

// declaredFields lists the API fields whose value the configuration decides.
func declaredFields(t *generic.Type, config tfvalue.Object) []string {
	fields := []string{}
	for _, f := range t.Fields {
		if f.Wire != "" && (f.Mode == attr.Clears || !config.Null(f.Name) || tfvalue.Known(f.Default)) {
			fields = append(fields, f.Wire)
		}
	}
	return fields
}

type store struct {
	generic.Store
	client *engine.Client
}

func (s store) Create(ctx context.Context, req *generic.Request) (response wire.Object, err error) {
	if kindOf(req.Type.Read) == "subnet" {
		if err := s.nameSubnet(ctx, req); err != nil {
			return nil, err
		}
	}
	staged, err := s.change(ctx, req, nil, func(ctx context.Context) error {
		response, err = s.Store.Create(ctx, req)
		return err
	})
	if staged && response == nil {
		response = wire.Object{}
	}
	return response, err
}

func (s store) Update(ctx context.Context, req *generic.Request) error {
	update := func(ctx context.Context) error { return s.Store.Update(ctx, req) }
	_, err := s.change(ctx, req, declaredFields(req.Type, req.Config), update)
	return err
}

// UpdateUnchanged applies what an earlier run had to leave staged.
func (s store) UpdateUnchanged(ctx context.Context, req *generic.Request) error {
	if !req.Current.Bool("pending") {
		return nil
	}
	_, err := s.change(ctx, req, declaredFields(req.Type, req.Config), func(context.Context) error { return nil })
	return err
}

func (s store) Delete(ctx context.Context, req *generic.Request) error {
	_, err := s.change(ctx, req, nil, func(ctx context.Context) error { return s.Store.Delete(ctx, req) })
	return err
}

func (s store) change(
	ctx context.Context, req *generic.Request, fields []string, write func(context.Context) error,
) (staged bool, err error) {
	return s.client.ChangeSDN(generic.WithWarnings(ctx, req.Diagnostics), objectOf(req), fields, write)
}

// Read returns the staged values, and sets "pending" if they are not applied yet.
func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	return doc, s.addStatus(ctx, req, doc)
}

func (s store) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	docs, err := s.Store.List(ctx, req)
	if err != nil {
		return nil, err
	}
	return docs, s.addStatus(ctx, req, docs...)
}

func (s store) addStatus(ctx context.Context, req *generic.Request, docs ...wire.Object) error {
	changes, err := stagedChanges(ctx, s.client, req)
	for _, doc := range docs {
		// Only the object's name is used, which every view of it has.
		named, _ := engine.StagedChangeOf(doc, kindOf(collectionOf(req.Type)))
		change, staged := changes[named.SDNObject]
		doc["pending"] = staged
		if staged {
			doc["state"] = change.State
		}
		if named.Kind == "zone" {
			// An absent list reads as an empty one, which expressions can use.
			for _, list := range []string{"nodes", "exitnodes", "peers"} {
				doc[list] = doc.String(list)
			}
		}
	}
	return err
}

// collectionOf returns the operation that lists a type. A data source that reads by id has none, so it
// is derived from the path.
func collectionOf(t *generic.Type) *generic.Operation {
	if t.List != nil {
		return t.List
	}
	item := string(t.Read.Path)
	return &generic.Operation{Path: generic.Template(item[:strings.LastIndex(item, "/")])}
}

// stagedChanges returns the staged changes in the request's collection.
func stagedChanges(
	ctx context.Context, c *engine.Client, req *generic.Request,
) (map[engine.SDNObject]engine.StagedChange, error) {
	collection := collectionOf(req.Type)
	path, query := engine.PathOf(collection, req)
	query["pending"] = true
	views, err := c.SharedList(ctx, path, query)
	changes := map[engine.SDNObject]engine.StagedChange{}
	for _, view := range views {
		if change, staged := engine.StagedChangeOf(view, kindOf(collection)); staged {
			changes[change.SDNObject] = change
		}
	}
	return changes, err
}

// planStaged plans an update of an object that is staged as declared, but not applied. It does not if
// a field that the configuration omits is staged too, because that change is someone else's.
func planStaged(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	if c == nil || !plan.Prior.Bool("pending") || plan.Changed() {
		return
	}
	req := &generic.Request{Type: plan.Type, Values: plan.Prior}
	changes, err := stagedChanges(ctx, c, req)
	if err != nil {
		// An error here would block a destroy, although the configuration has not changed.
		plan.Diagnostics.AddWarning("Could not read the staged SDN changes", err.Error())
		return
	}
	if change, staged := changes[objectOf(req)]; staged && change.Within(declaredFields(plan.Type, plan.Config)) {
		plan.Planned["pending"] = tfvalue.UnknownOf(tftypes.Bool)
		plan.Planned["state"] = tfvalue.UnknownOf(tftypes.String)
	}
}
