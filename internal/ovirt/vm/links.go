package vm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// objectKind is a kind of object that a VM refers to by id.
type objectKind struct {
	noun, getOp string
	// needsGrant is true if a login can use the object only with a permission that also shows it.
	needsGrant bool
}

var (
	clusterKind = objectKind{noun: "cluster", getOp: "GetCluster", needsGrant: true}
	// A login may be allowed to use a version of a template that it cannot read.
	templateKind = objectKind{noun: "template", getOp: "GetTemplate"}
	domainKind   = objectKind{noun: "storage domain", getOp: "GetStorageDomain"}
	hostKind     = objectKind{noun: "host", getOp: "GetHost"}
)

// linkKinds lists the attributes that hold ids, at the top level or in an entry of disks or nics.
var linkKinds = map[string]objectKind{
	"affinity_label_ids":        {noun: "affinity label", getOp: "GetAffinityLabel"},
	"cd_iso":                    {noun: "ISO disk", getOp: "GetDisk"},
	"cluster_id":                clusterKind,
	"cpu_profile_id":            {noun: "CPU profile", getOp: "GetCpuProfile"},
	"disk_id":                   {noun: "disk", getOp: "GetDisk"},
	"host_id":                   hostKind,
	"instance_type_id":          {noun: "instance type", getOp: "GetInstanceType"},
	"lease":                     domainKind,
	"placement_policy_host_ids": hostKind,
	"storage_domain_id":         domainKind,
	"tag_ids":                   {noun: "tag", getOp: "GetTag"},
	"template_id":               templateKind,
	"vnic_profile_id":           {noun: "vNIC profile", getOp: "GetVnicProfile"},
}

// link is one id in the configuration.
type link struct {
	objectKind
	at path.Path
	id string
}

func idsIn(values tfvalue.Object, name string) []string {
	ids := append(values.Strings(name), values.String(name))
	return slices.DeleteFunc(ids, func(id string) bool { return !idForm(id) })
}

// newLinks lists the ids that the configuration has and the prior state lacks.
func newLinks(config, prior tfvalue.Object, parent path.Path) []link {
	var links []link
	for _, name := range slices.Sorted(maps.Keys(linkKinds)) {
		for _, id := range idsIn(config, name) {
			if !slices.Contains(idsIn(prior, name), id) {
				links = append(links, link{linkKinds[name], parent.AtName(name), id})
			}
		}
	}
	for _, attribute := range []string{"disks", "nics"} {
		entries, before := config.Object(attribute), prior.Object(attribute)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			at := path.Root(attribute).AtMapKey(key)
			links = append(links, newLinks(tfvalue.AsObject(entries[key]), tfvalue.AsObject(before[key]), at)...)
		}
	}
	return links
}

// checkLinks refuses the new ids that stand for nothing. Any other failure is left for apply to report.
func (p *plan) checkLinks(ctx context.Context, client *engine.Client, admin bool) {
	links := newLinks(p.config, p.prior, path.Empty())
	for _, block := range p.config.Objects(overrideBlock) {
		if id := block.String("storage_domain_id"); idForm(id) && p.changes(overrideBlock) {
			links = append(links, link{domainKind, path.Root(overrideBlock), id})
		}
	}
	for _, l := range links {
		if l.objectKind == templateKind && p.prior != nil {
			continue // An imported VM only records it.
		}
		object, err := client.Lookup(ctx, l.getOp, l.id)
		summary := fmt.Sprintf("%s of %s names no %s", l.at, p.want.title(), l.noun)
		switch {
		case errors.Is(err, engine.ErrNotFound) && admin:
			p.refuse(l.at, summary, fmt.Sprintf("The engine has no %s with the id %s. A data source gives the id for a name.",
				l.noun, l.id))
		case errors.Is(err, engine.ErrNotFound) && l.needsGrant:
			p.refuse(l.at, summary, fmt.Sprintf("The engine has no %s with the id %s, or this login has no permission on it.",
				l.noun, l.id))
		case errors.Is(err, engine.ErrNotFound):
			p.diags.AddAttributeWarning(l.at, summary+" that this login can see", fmt.Sprintf(
				"The apply will probably fail. Check the id %s, and the login's permission on that %s.", l.id, l.noun))
		case err == nil && l.objectKind == domainKind:
			p.checkHoldsDisks(l, object)
		}
	}
}

func (p *plan) checkHoldsDisks(l link, domain wire.Object) {
	if kind := domain.String("type"); kind == "iso" || kind == "export" || kind == "image" {
		p.refuse(l.at, fmt.Sprintf("%s of %s names a storage domain that holds no VM's disks", l.at, p.want.title()),
			fmt.Sprintf("The domain %q is of the type %s. Choose a data domain.", domain.String("name"), kind))
	}
}

// checkLayouts refuses the new disks whose format and sparseness their storage does not take.
func (p *plan) checkLayouts(ctx context.Context, client *engine.Client, bound binding, have VM) {
	for _, key := range bound.making(p.want) {
		d, at := bound.draft(key, have, p.want), path.Root("disks").AtMapKey(key).AtName("sparse")
		if w := p.want.Disks[key]; w.Format.Unknown || w.Sparse.Unknown || w.Domain.Unknown || !w.Sparse.Set {
			continue
		}
		summary := fmt.Sprintf("Disk %q of %s cannot have format = %q with sparse = %t",
			key, p.want.title(), d.Format, d.Sparse)
		if d.Format == formatCow && !d.Sparse {
			p.refuse(at, summary, `A cow disk is always sparse. Set format = "raw", or leave sparse out.`)
		}
		if d.Format != formatRaw || !d.Sparse || d.Domain == "" {
			continue
		}
		domain, _ := client.Lookup(ctx, domainKind.getOp, d.Domain) // checkLinks reports a missing one.
		if storage := domain.String("storage.type"); storage == "iscsi" || storage == "fcp" {
			p.refuse(at, summary, fmt.Sprintf(`The domain %q is block storage, where only format = "cow" can be sparse.`,
				domain.String("name")))
		}
	}
}
