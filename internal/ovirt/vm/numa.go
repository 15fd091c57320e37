package vm

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (

	// numaField is the field under which the list of NUMA nodes is added to the VM's document.
	numaField       = "vm_numa_nodes"
	defaultNUMATune = "interleave"
)

// numaDocuments returns the nodes as the engine takes them. A node's index is its position.
func numaDocuments(nodes tftypes.Value) []wire.Object {
	indexed := func(numbers []string) []wire.Object {
		objects := []wire.Object{}
		for _, number := range slices.Sorted(slices.Values(numbers)) {
			objects = append(objects, wire.Object{"index": number})
		}
		return objects
	}
	documents := []wire.Object{}
	for i, node := range tfvalue.AsObjects(nodes) {
		doc := wire.Object{"index": i, "memory": bytesOf(node["memory"]) / mebibyte}
		doc.Set("cpu.cores.core", indexed(node.Strings("cores")))
		if pins := node.Strings("host_nodes"); len(pins) > 0 {
			doc.Set("numa_node_pins.numa_node_pin", indexed(pins))
			doc.Set("numa_tune_mode", cmp.Or(node.String("tune_mode"), defaultNUMATune))
		}
		documents = append(documents, doc)
	}
	return documents
}

func sameNUMA(a, b tftypes.Value) bool {
	return wire.Of(numaDocuments(a)).Equal(wire.Of(numaDocuments(b)))
}

func numaNodes(list wire.Object) []wire.Object {
	return slices.SortedFunc(slices.Values(list.Objects("vm_numa_node")), func(a, b wire.Object) int {
		return cmp.Compare(a.Int("index"), b.Int("index"))
	})
}

// readNUMA returns null if the nodes were not requested, or if an import finds none. Later refreshes then skip
// the request for them.
func readNUMA(doc wire.Object, typ tftypes.Type) tftypes.Value {
	indexes := func(objects []wire.Object, attribute string) tftypes.Value {
		var numbers []tftypes.Value
		for _, object := range objects {
			numbers = append(numbers, tfvalue.Int(object.Int("index")))
		}
		return tfvalue.List(tfvalue.AttributeType(typ, attribute), numbers...)
	}
	var nodes []tfvalue.Object
	for _, doc := range numaNodes(doc.Object(numaField)) {
		node := tfvalue.Object{
			"memory": tfvalue.String(strconv.FormatInt(doc.Int("memory")*mebibyte, 10)),
			"cores":  indexes(doc.Objects("cpu.cores.core"), "cores"),
		}
		if pins := doc.Objects("numa_node_pins.numa_node_pin"); len(pins) > 0 {
			node["host_nodes"] = indexes(pins, "host_nodes")
			node["tune_mode"] = tfvalue.OptionalString(doc.String("numa_tune_mode"))
		}
		nodes = append(nodes, node)
	}
	if nodes == nil {
		return tfvalue.NullOf(typ)
	}
	return tfvalue.Objects(typ, nodes...)
}

// changeNUMA replaces all nodes. The engine never allows a gap in their indexes, so the old nodes are removed
// from last to first.
func (m *Machine) changeNUMA(ctx context.Context, nodes tftypes.Value) error {
	list := api.ListVmNumaNodes(m.id)
	existing, err := m.client.Do(ctx, list.Call)
	if err != nil {
		return err
	}
	for _, node := range slices.Backward(numaNodes(existing)) {
		if err := engine.Delete(ctx, m.client, api.RemoveVmNumaNode(m.id, node.String("id"))); err != nil {
			return err
		}
	}
	for i, node := range numaDocuments(nodes) {
		request := api.AddVmNumaNode(m.id, nil).WithBody(node)
		added := func(node *api.VirtualNumaNode) bool { return node.Index != nil && *node.Index == int64(i) }
		if _, err := engine.Post(ctx, m.client, request, engine.LookupInList(m.client, list, added)); err != nil {
			return err
		}
	}
	return nil
}
