// Package misspelt has a wrong key of each form, after a right one.
package misspelt

import (
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

const clusterID = "clustr_id"

func read(document wire.Object, name string) string { return document.String(name) }

func keys(vm wire.Object, config tfvalue.Object) []any {
	return []any{
		vm.String("status"), vm.String("stauts"),
		vm.Int("cpu.topology.cores"), vm.Int("cpu.sockets"), // Both names exist, but not one below the other.
		vm["id"], vm["vmid"], // The second is the other engine's.
		wire.Object{"comment": "", "comennt": ""},
		read(vm, "description"), read(vm, "descr"),
		config.String("cluster_id"), config.String(clusterID),
		config.Known("template_id"), config.Known("vlan_id"), // The second is another type's.
		config["name"], config["nmae"],
	}
}
