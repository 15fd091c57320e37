package inventory

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const domainNoun = "storage domain"

// mayDetachWithDisks reports whether the domain may leave its data center while it holds disks.
func mayDetachWithDisks(values tfvalue.Object) bool {
	return values.Bool("format") || values.Bool("force_detach")
}

// listDisks leaves out the disks in which the engine keeps its own metadata.
func (p domainLocation) listDisks(ctx context.Context) ([]wire.Object, error) {
	disks, err := p.client.List(ctx, engine.Call{Op: "ListStorageDomainDisks", Args: []string{p.domainID}})
	isMetadata := func(disk wire.Object) bool { return disk.String("content_type") == "ovf_store" }
	return slices.DeleteFunc(disks, isMetadata), err
}

// addContents adds to a document the disks and the VMs that the engine forgets when the domain leaves.
func (p domainLocation) addContents(ctx context.Context, doc wire.Object) error {
	if p.dataCenterID == "" {
		return nil
	}
	disks, err := p.listDisks(ctx)
	if err != nil || len(disks) == 0 {
		return err
	}
	vms, err := p.client.List(ctx, engine.Call{Op: "ListStorageDomainVms", Args: []string{p.domainID}})
	doc.Set(containedDisks, disks)
	doc.Set(containedVMs, vms)
	return err
}

// checkContents refuses to go on if the domain holds something that the plan did not name.
func (p domainLocation) checkContents(ctx context.Context) error {
	contents := wire.Object{}
	if err := p.addContents(ctx, contents); err != nil {
		return err
	}
	return checkEffects(ctx, contentEffects(contents, effect.Delete))
}

func contentEffects(doc wire.Object, diskKind effect.Kind) effect.List {
	var effects effect.List
	for _, vm := range doc.Objects(containedVMs) {
		effects = append(effects, vmDeletion(vm))
	}
	for _, disk := range doc.Objects(containedDisks) {
		effects = append(effects, diskEffect(diskKind, disk))
	}
	return sortedEffects(effects)
}

func domainRemovalEffects(values tfvalue.Object, doc wire.Object) effect.List {
	if !values.Bool("format") {
		return contentEffects(doc, effect.Delete)
	}
	own := effect.List{ownEffect(effect.Stop, domainNoun, values), ownEffect(effect.DeleteData, domainNoun, values)}
	return append(own, contentEffects(doc, effect.DeleteData)...)
}
