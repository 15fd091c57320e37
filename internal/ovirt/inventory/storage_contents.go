package inventory

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const domainNoun = "storage domain"

// mayDetachWithDisks reports whether the domain may leave its data center while it holds disks.
func mayDetachWithDisks(values tfvalue.Object) bool {
	return values.Bool("format") || values.Bool("force_detach")
}

// listDisks returns the domain's disks, except those in which the engine keeps its own metadata.
func (l domainLocation) listDisks(ctx context.Context) ([]*api.Disk, error) {
	disks, err := engine.List(ctx, l.client, api.ListStorageDomainDisks(l.domainID))
	isMetadata := func(disk *api.Disk) bool { return disk.GetContentType() == api.DiskContentTypeOvfStore }
	return slices.DeleteFunc(disks, isMetadata), err
}

// addContents adds the domain's disks and VMs to a document. The engine forgets them when the domain
// is detached.
func (l domainLocation) addContents(ctx context.Context, doc wire.Object) error {
	if l.dataCenterID == "" {
		return nil
	}
	disks, err := l.listDisks(ctx)
	if err != nil || len(disks) == 0 {
		return err
	}
	vms, err := l.client.List(ctx, api.ListStorageDomainVms(l.domainID).Call)
	documents := make([]wire.Object, len(disks))
	for i, disk := range disks {
		documents[i] = rest.Encode(disk)
	}
	doc.Set(containedDisks, documents)
	doc.Set(containedVMs, vms)
	return err
}

// checkContents returns an error if the domain holds a disk or a VM that the plan did not name.
func (l domainLocation) checkContents(ctx context.Context) error {
	contents := wire.Object{}
	if err := l.addContents(ctx, contents); err != nil {
		return err
	}
	return checkEffects(ctx, contentEffects(contents, effect.Delete))
}

func contentEffects(doc wire.Object, diskKind effect.Kind) effect.List {
	var effects effect.List
	for _, vm := range rest.DecodeAll[*api.Vm](doc.Objects(containedVMs)) {
		effects = append(effects, vmDeletion(vm))
	}
	for _, disk := range rest.DecodeAll[*api.Disk](doc.Objects(containedDisks)) {
		effects = append(effects, diskEffect(diskKind, disk))
	}
	return sortedEffects(effects)
}

func domainRemovalEffects(values tfvalue.Object, doc wire.Object) effect.List {
	if !values.Bool("format") {
		var own effect.List
		if values.String("data_center_id") != "" {
			for _, kind := range []effect.Kind{effect.Stop, effect.Detach, effect.Delete} {
				own = append(own, ownEffect(kind, domainNoun, values))
			}
		}
		return append(own, contentEffects(doc, effect.Delete)...)
	}
	own := effect.List{ownEffect(effect.Stop, domainNoun, values), ownEffect(effect.DeleteData, domainNoun, values)}
	return append(own, contentEffects(doc, effect.DeleteData)...)
}
