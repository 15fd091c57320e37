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

// portalFields locate an iSCSI LUN. The configuration sets them once for the domain, but the engine
// keeps them with each LUN.
var portalFields = []string{"address", "port", "target"}

const defaultISCSIPort = 3260

// addressLUNs copies the portal and its credentials to each LUN of a request.
func addressLUNs(req *generic.Request) {
	luns := req.Body.Objects(lunList)
	if len(luns) == 0 || req.Values.String("storage_type") != "iscsi" {
		return
	}
	values := req.Type.Fields.WithSecrets(req.Values, req.Config, nil)
	portal := wire.Object{"port": defaultISCSIPort}
	for _, field := range slices.Concat(portalFields, []string{"username", "password"}) {
		req.Take("storage." + field)
		if values.Known("storage_" + field) {
			portal.Set(field, values.String("storage_"+field))
		}
	}
	for _, lun := range luns {
		lun.Merge(portal)
	}
	req.Body.Set(lunList, luns)
}

// readLUNs copies a domain's LUNs and their portal to the fields that the attributes read. If the
// configuration declares LUNs, it reports only those, because a LUN that someone added cannot be
// removed. If there are several portals, it prefers the declared one.
func readLUNs(domain wire.Object, values tfvalue.Object) {
	luns := domain.Objects(reportedLUNList)
	if values.Known("lun_ids") {
		declaredIDs := values.Strings("lun_ids")
		luns = slices.DeleteFunc(luns, func(lun wire.Object) bool {
			return !slices.Contains(declaredIDs, lun.String("id"))
		})
	}
	if len(luns) == 0 {
		return
	}
	domain.Set(lunList, luns)
	declared := slices.IndexFunc(luns, func(lun wire.Object) bool {
		return lun.String("address") == values.String("storage_address") &&
			lun.String("target") == values.String("storage_target")
	})
	for _, field := range portalFields {
		if lun := luns[max(declared, 0)]; lun.Has(field) {
			domain.Set("storage."+field, lun.Get(field))
		}
	}
}
