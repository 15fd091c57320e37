package vm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// objectKind is a kind of object that a VM refers to by id.
type objectKind struct {
	noun string
	// get returns the request that reads an object.
	get func(id string) api.Call
	// needsGrant is true if any login that may use the object can also read it.
	needsGrant bool
}

var (
	clusterKind = &objectKind{noun: "cluster", get: callByID(api.GetCluster), needsGrant: true}
	domainKind  = &objectKind{noun: "storage domain", get: callByID(api.GetStorageDomain)}
	hostKind    = &objectKind{noun: "host", get: callByID(api.GetHost)}
	// A login may be allowed to use a version of a template that it cannot read.
	templateKind = &objectKind{noun: "template", get: func(id string) api.Call {
		// The spec lacks this parameter, which adds the template's devices, such as a TPM.
		return api.GetTemplate(id, api.GetTemplateParams{Extra: wire.Object{"all_content": true}}).Call
	}}
)

// callByID adapts a generated function that reads one object, so that a table can hold it.
func callByID[P, T any](get func(string, ...P) api.Request[T]) func(string) api.Call {
	return func(id string) api.Call { return get(id).Call }
}

// lookup reads an object, at most once in a run.
func (k *objectKind) lookup(ctx context.Context, client *engine.Client, id string) (wire.Object, error) {
	return engine.Lookup(ctx, client, k.get(id).Raw())
}

// linkKinds lists the attributes that hold ids, at the top level or in an entry of disks or nics.
var linkKinds = map[string]*objectKind{
	"affinity_label_ids":        {noun: "affinity label", get: callByID(api.GetAffinityLabel)},
	"cd_iso":                    {noun: "ISO disk", get: callByID(api.GetDisk)},
	"cluster_id":                clusterKind,
	"cpu_profile_id":            {noun: "CPU profile", get: callByID(api.GetCpuProfile)},
	"disk_id":                   {noun: "disk", get: callByID(api.GetDisk)},
	"host_id":                   hostKind,
	"instance_type_id":          {noun: "instance type", get: callByID(api.GetInstanceType)},
	"lease":                     domainKind,
	"placement_policy_host_ids": hostKind,
	"storage_domain_id":         domainKind,
	"tag_ids":                   {noun: "tag", get: callByID(api.GetTag)},
	"template_id":               templateKind,
	"vnic_profile_id":           {noun: "vNIC profile", get: callByID(api.GetVnicProfile)},
}

// link is one id in the configuration.
type link struct {
	*objectKind
	at path.Path
	id string
}

func idsIn(values tfvalue.Object, name string) []string {
	ids := append(values.Strings(name), values.String(name))
	return slices.DeleteFunc(ids, func(id string) bool { return !isID(id) })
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

// checkLinks refuses new ids that the engine does not know. Any other failure is left for the apply to report.
func (p *plan) checkLinks(ctx context.Context, client *engine.Client, admin bool) {
	links := newLinks(p.config, p.prior, path.Empty())
	for _, block := range p.config.Objects(overrideBlock) {
		if id := block.String("storage_domain_id"); isID(id) && p.changes(overrideBlock) {
			links = append(links, link{domainKind, path.Root(overrideBlock), id})
		}
	}
	for _, l := range links {
		if l.objectKind == templateKind && p.prior != nil {
			continue // An existing VM only records its template, which may be gone.
		}
		object, err := l.lookup(ctx, client, l.id)
		summary := fmt.Sprintf("%s of %s names no %s", l.at, p.want.label(), l.noun)
		switch {
		case errors.Is(err, engine.ErrNotFound) && admin:
			p.refuse(l.at, summary, fmt.Sprintf(
				"The engine has no %s with the id %s. A data source gives the id for a name.", l.noun, l.id))
		case errors.Is(err, engine.ErrNotFound) && l.needsGrant:
			p.refuse(l.at, summary, fmt.Sprintf(
				"The engine has no %s with the id %s, or this login has no permission on it.", l.noun, l.id))
		case errors.Is(err, engine.ErrNotFound):
			p.diags.AddAttributeWarning(l.at, summary+" that this login can see", fmt.Sprintf(
				"The apply will probably fail. Check the id %s, and the login's permission on that %s.", l.id, l.noun))
		case err == nil && l.objectKind == domainKind:
			p.checkHoldsDisks(l, rest.Decode[*api.StorageDomain](object))
		}
	}
}

func (p *plan) checkHoldsDisks(l link, domain *api.StorageDomain) {
	kind := domain.GetType()
	if kind == api.StorageDomainTypeIso || kind == api.StorageDomainTypeExport || kind == api.StorageDomainTypeImage {
		p.refuse(l.at, fmt.Sprintf("%s of %s names a storage domain that holds no VM's disks", l.at, p.want.label()),
			fmt.Sprintf("The domain %q is of the type %s. Choose a data domain.", domain.GetName(), kind))
	}
}
