// Package storage holds what the storage types need beyond their entries: logins
// and keys, replication jobs, and the ZFS and Ceph pools that storages lie on.
package storage

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns the overlays of the storages with a login, replication, and ZFS and Ceph pools.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"storage_pbs": {
			Store:    func(_ *engine.Client, plain generic.Store) generic.Store { return backupServers{plain} },
			Validate: validateBackupServer,
		},
		"replication": {
			Store:          func(c *engine.Client, plain generic.Store) generic.Store { return replications{plain, c} },
			Plan:           planReplication,
			DestroyEffects: replicationDestroyEffects,
		},
		"zfs_pool": {
			Store:          func(c *engine.Client, plain generic.Store) generic.Store { return zfsPools{plain, c} },
			Plan:           planZFSPool,
			DestroyEffects: zfsDestroyEffects,
		},
		"ceph_pool": {
			Store:          func(_ *engine.Client, plain generic.Store) generic.Store { return cephPools{plain} },
			DestroyEffects: cephDestroyEffects,
		},
		"ceph_status": {Store: func(c *engine.Client, plain generic.Store) generic.Store { return cephStatus{plain, c} }},
	}
}

func validateBackupServer(config tfvalue.Object, diags *diag.Diagnostics) {
	if config.Bool("generate_encryption_key") && (config.Known("encryption_key") || config.Known("encryption_key_wo")) {
		diags.AddAttributeError(path.Root("generate_encryption_key"),
			"generate_encryption_key conflicts with encryption_key", "Either give a key or have one made.")
	}
}

type backupServers struct{ generic.Store }

// Create keeps the key in the response only if the cluster made it. The response also
// repeats a given key, which may be write-only.
func (s backupServers) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	generate := req.Values.Bool("generate_encryption_key")
	if generate {
		req.Body["encryption-key"] = "autogen"
	}
	response, err := s.Store.Create(ctx, req)
	if generate && response != nil {
		response.Set("generated_encryption_key", response.Get("config.encryption-key"))
	}
	return response, err
}
