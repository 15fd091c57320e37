package inventory

import (
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// A block domain takes its LUNs in one list and reports them in another.
const (
	lunList         = "storage.logical_units.logical_unit"
	reportedLUNList = "storage.volume_group.logical_units.logical_unit"
)

// portalFields say where an iSCSI LUN is. The configuration gives them once,
// and the engine keeps them with each LUN.
var portalFields = []string{"address", "port", "target"}

const defaultISCSIPort = 3260

// addressLUNs tells each LUN of a request how it is reached.
func addressLUNs(req *generic.Request) {
	luns := req.Body.Objects(lunList)
	if len(luns) == 0 || req.Values.String("storage_type") != "iscsi" {
		return
	}
	values := req.Type.Fields.WithSecrets(req.Values, req.Config, nil)
	portal := wire.Object{"port": defaultISCSIPort}
	for _, field := range slices.Concat(portalFields, []string{"username", "password"}) {
		if req.Take("storage." + field); values.Known("storage_" + field) {
			portal.Set(field, values.String("storage_"+field))
		}
	}
	for _, lun := range luns {
		lun.Merge(portal)
	}
	req.Body.Set(lunList, luns)
}

// readLUNs reports the declared LUNs alone, if there are any, because a LUN that
// someone added cannot be taken out again. Of several paths it prefers the declared one.
func readLUNs(domain wire.Object, values tfvalue.Object) {
	luns := domain.Objects(reportedLUNList)
	if values.Known("lun_ids") {
		luns = slices.DeleteFunc(luns, func(lun wire.Object) bool { return !slices.Contains(values.Strings("lun_ids"), lun.String("id")) })
	}
	if len(luns) == 0 {
		return
	}
	domain.Set(lunList, luns)
	declared := slices.IndexFunc(luns, func(lun wire.Object) bool {
		return lun.String("address") == values.String("storage_address") && lun.String("target") == values.String("storage_target")
	})
	for _, field := range portalFields {
		if lun := luns[max(declared, 0)]; lun.Has(field) {
			domain.Set("storage."+field, lun.Get(field))
		}
	}
}
