package storage

import (
	"context"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// copyMembers say how copies are kept, which an erasure coded pool does only of its metadata.
var copyMembers = []string{"size", "min_size", "crush_rule", "crush_rule_name"}

func cephDestroyEffects(values tfvalue.Object, doc wire.Object) effect.List {
	name := values.String("name")
	pools := []string{name}
	if values.Known("erasure_coding") || doc.String("type") == "erasure" && doc.String("data_pool") != name {
		pools = []string{name + "-data", name + "-metadata"}
	}
	var effects effect.List
	for _, pool := range pools {
		effects = append(
			effects,
			effect.Effect{Kind: effect.DeleteData, ID: pool, Name: "the Ceph pool with all its data"},
		)
	}
	return effects
}

// cephPools takes the two pools that erasure coding makes for one. It reads the
// listing, in which a missing pool is no error.
type cephPools struct{ generic.Store }

// locate gives the pool that holds the data and the one that holds copies, which
// are the same without erasure coding. Either may be nil, but not both.
func (s cephPools) locate(ctx context.Context, req *generic.Request) (data, copies wire.Object, err error) {
	listed, err := s.List(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	pools, name := map[string]wire.Object{}, req.Values.String("name")
	for _, pool := range listed {
		pools[pool.String("pool_name")] = pool
	}
	data, copies = pools[name], pools[name]
	// After an import only the pools themselves tell that they are coded.
	if req.Values.Known("erasure_coding") || data == nil && pools[name+"-data"].String("type") == "erasure" {
		data, copies = pools[name+"-data"], pools[name+"-metadata"]
	}
	if data == nil && copies == nil {
		return nil, nil, generic.ErrNotFound
	}
	return data, copies, nil
}

// addressed gives a request about one of the pools.
func addressed(req *generic.Request, pool, body wire.Object) *generic.Request {
	other := *req
	other.Values, other.Body = maps.Clone(req.Values), body
	other.Values["name"] = tfvalue.String(pool.String("pool_name"))
	return &other
}

func (s cephPools) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if req.Values.Known("add_storages") {
		req.Body["add_storages"] = req.Values.Bool("add_storages")
	}
	return s.Store.Create(ctx, req)
}

func (s cephPools) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	data, copies, err := s.locate(ctx, req)
	if err != nil {
		return nil, err
	}
	doc := data.Clone()
	doc["data_pool"] = data.String("pool_name")
	doc["pool_name"] = req.Values.String("name")
	for _, member := range copyMembers {
		doc[member] = copies[member]
	}
	// An update adds an application and removes none.
	applications := slices.Sorted(maps.Keys(data.Object("application_metadata")))
	if declared := req.Values.String("application"); slices.Contains(applications, declared) {
		doc["application"] = declared
	} else if len(applications) > 0 {
		doc["application"] = applications[0]
	}
	return doc, nil
}

func (s cephPools) Update(ctx context.Context, req *generic.Request) error {
	data, copies, err := s.locate(ctx, req)
	if err != nil {
		return err
	}
	if data.String("type") != "erasure" {
		return s.Store.Update(ctx, req)
	}
	ofData, ofCopies := wire.Object{}, wire.Object{}
	for member, value := range req.Body {
		if slices.Contains(copyMembers, member) {
			ofCopies[member] = value
		} else {
			ofData[member] = value
		}
	}
	if len(ofData) > 0 {
		err = s.Store.Update(ctx, addressed(req, data, ofData))
	}
	if len(ofCopies) > 0 && err == nil {
		err = s.Store.Update(ctx, addressed(req, copies, ofCopies))
	}
	return err
}

func (s cephPools) Delete(ctx context.Context, req *generic.Request) error {
	data, copies, err := s.locate(ctx, req)
	options := wire.Object{
		"force": req.Values.Bool("force_destroy"), "remove_storages": req.Values.Bool("remove_storages"),
		"remove_ecprofile": req.Values.Bool("remove_ecprofile"),
	}
	if data != nil {
		err = s.Store.Delete(ctx, addressed(req, data, options))
	}
	if err == nil && copies != nil && copies.String("pool_name") != data.String("pool_name") {
		err = s.Store.Delete(ctx, addressed(req, copies, options))
	}
	return err
}

type cephStatus struct {
	generic.Store
	client *engine.Client
}

func (s cephStatus) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if req.Values.Known("node_name") {
		return s.client.Get(ctx, engine.At("/nodes/{node}/ceph/status", req.Values.String("node_name")), nil)
	}
	return s.client.Get(ctx, engine.At("/cluster/ceph/status"), nil)
}
