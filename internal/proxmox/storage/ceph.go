package storage

import (
	"context"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// replicaFields configure replication. An erasure coded pool replicates only its metadata.
var replicaFields = []string{"size", "min_size", "crush_rule", "crush_rule_name"}

func cephDestroyEffects(values tfvalue.Object, doc wire.Object) effect.List {
	name := values.String("name")
	pools := []string{name}
	if values.Known("erasure_coding") || doc.String("type") == "erasure" && doc.String("data_pool") != name {
		pools = []string{name + "-data", name + "-metadata"}
	}
	var effects effect.List
	for _, pool := range pools {
		deletion := effect.Effect{Kind: effect.DeleteData, ID: pool, Name: "the Ceph pool with all its data"}
		effects = append(effects, deletion)
	}
	return effects
}

// cephPools presents the two pools that erasure coding creates as one. It reads the listing, because
// a missing pool is not an error there.
type cephPools struct{ generic.Store }

// locate returns the pool that holds the data and the replicated pool. Without erasure coding they are
// the same. Either may be nil, but not both.
func (s cephPools) locate(ctx context.Context, req *generic.Request) (data, replicated wire.Object, err error) {
	listed, err := s.List(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	name := req.Values.String("name")
	pools := map[string]wire.Object{}
	for _, pool := range listed {
		pools[pool.String("pool_name")] = pool
	}
	data, replicated = pools[name], pools[name]
	// After an import, erasure_coding is not set, and only the pool's type shows it.
	if req.Values.Known("erasure_coding") || data == nil && pools[name+"-data"].String("type") == "erasure" {
		data, replicated = pools[name+"-data"], pools[name+"-metadata"]
	}
	if data == nil && replicated == nil {
		return nil, nil, generic.ErrNotFound
	}
	return data, replicated, nil
}

// requestFor returns a copy of the request that addresses one of the two pools.
func requestFor(req *generic.Request, pool, body wire.Object) *generic.Request {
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
	data, replicated, err := s.locate(ctx, req)
	if err != nil {
		return nil, err
	}
	doc := data.Clone()
	doc["data_pool"] = data.String("pool_name")
	doc["pool_name"] = req.Values.String("name")
	for _, field := range replicaFields {
		doc[field] = replicated[field]
	}
	// An update adds an application without removing the old one, so a pool can have several.
	applications := slices.Sorted(maps.Keys(data.Object("application_metadata")))
	if declared := req.Values.String("application"); slices.Contains(applications, declared) {
		doc["application"] = declared
	} else if len(applications) > 0 {
		doc["application"] = applications[0]
	}
	return doc, nil
}

func (s cephPools) Update(ctx context.Context, req *generic.Request) error {
	data, replicated, err := s.locate(ctx, req)
	if err != nil {
		return err
	}
	if data.String("type") != "erasure" {
		return s.Store.Update(ctx, req)
	}
	dataBody, replicatedBody := wire.Object{}, wire.Object{}
	for field, value := range req.Body {
		if slices.Contains(replicaFields, field) {
			replicatedBody[field] = value
		} else {
			dataBody[field] = value
		}
	}
	if len(dataBody) > 0 {
		err = s.Store.Update(ctx, requestFor(req, data, dataBody))
	}
	if len(replicatedBody) > 0 && err == nil {
		err = s.Store.Update(ctx, requestFor(req, replicated, replicatedBody))
	}
	return err
}

func (s cephPools) Delete(ctx context.Context, req *generic.Request) error {
	data, replicated, err := s.locate(ctx, req)
	options := wire.Object{
		"force": req.Values.Bool("force_destroy"), "remove_storages": req.Values.Bool("remove_storages"),
		"remove_ecprofile": req.Values.Bool("remove_ecprofile"),
	}
	if data != nil {
		err = s.Store.Delete(ctx, requestFor(req, data, options))
	}
	if err == nil && replicated != nil && replicated.String("pool_name") != data.String("pool_name") {
		err = s.Store.Delete(ctx, requestFor(req, replicated, options))
	}
	return err
}

type cephStatus struct {
	generic.Store
	client *engine.Client
}

func (s cephStatus) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if req.Values.Known("node_name") {
		return engine.Do(ctx, s.client, api.GetNodeCephStatus(req.Values.String("node_name")))
	}
	return engine.Do(ctx, s.client, api.GetClusterCephStatus())
}
