package template

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// maxVersionName is the longest name that the engine stores for a version.
const maxVersionName = 100

var unsafeInName = regexp.MustCompile(`[^0-9A-Za-z._-]+`)

func (s *store) createFromImage(ctx context.Context, req *generic.Request) (string, error) {
	clusterID, err := clusterForImage(ctx, s.client, req.Values)
	if err != nil {
		return "", err
	}
	b := builderFor(s.client, req.Values.String("name"), clusterID)
	unlock, err := s.client.Lock(ctx, b.vmID)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := s.freeName(ctx, b, req.Values.String("name")); err != nil {
		return "", err
	}
	if err := b.remove(ctx); err != nil {
		return "", err
	}
	r, err := s.openRecipe(ctx, req, b)
	if err != nil {
		return "", err
	}
	defer r.content.Close()
	// Protection comes last, so that it never traps a failed create.
	r.add.Body.Delete("delete_protected")
	id, err := b.build(ctx, r)
	if err != nil {
		return id, err
	}
	later := wire.Object{}
	for _, field := range []string{"delete_protected", "version"} {
		if req.Body.Has(field) {
			later[field] = req.Body[field]
		}
	}
	return id, s.configure(ctx, &api.Template{ID: &id}, later)
}

// freeName fails if the data center has a template of this name. The exception is one that a killed run
// made with the builder that is still there: no state has it, so it is deleted and made again.
func (s *store) freeName(ctx context.Context, b builder, name string) error {
	existing, err := s.findBase(ctx, name, b.clusterID)
	if existing == nil {
		return err
	}
	diskID, _, err := b.find(ctx)
	if err != nil {
		return err
	}
	if diskID == "" || markOf(existing).build != buildOf(diskID) {
		return &generic.ExistsError{Found: engine.Ref(existing.GetID())}
	}
	if err := effect.Check(ctx, effect.Delete, existing.GetID()); err != nil {
		return err
	}
	if _, err := b.client.WaitForStableVM(ctx, b.vmID); err != nil {
		return err
	}
	return removeTemplate(ctx, s.client, existing.GetID())
}

// findBase returns the base template of this name in the cluster's data center, or nil.
func (s *store) findBase(ctx context.Context, name, clusterID string) (*api.Template, error) {
	cluster, err := engine.Lookup(ctx, s.client, api.GetCluster(clusterID))
	if err != nil {
		return nil, fmt.Errorf("cluster_id: %w", err)
	}
	named, err := engine.FindByName(ctx, s.client, api.ListTemplates(), name)
	return family(named).first(func(template *api.Template) bool {
		// The engine refuses the name later, if this login cannot see the other cluster.
		other, _ := engine.Lookup(ctx, s.client, api.GetCluster(cmp.Or(template.GetCluster().GetID(), clusterID)))
		return isBase(template) && other.GetDataCenter().GetID() == cluster.GetDataCenter().GetID()
	}), err
}

// updateImage removes what an earlier run left, and finds or adds the version that the plan left unknown.
func (s *store) updateImage(ctx context.Context, req *generic.Request) error {
	if !req.Values.Known("image") {
		return nil
	}
	b := newBuilder(s.client, req.Prior)
	return s.client.WithLock(ctx, b.vmID, func() (err error) {
		if err := b.remove(ctx); err != nil || !req.Values.Unknown(latestVersion) {
			return err
		}
		s.latest, err = s.provideVersion(ctx, req, b)
		return err
	})
}

// provideVersion returns the id of a version that holds the configured image, and adds one if there is none.
func (s *store) provideVersion(ctx context.Context, req *generic.Request, b builder) (string, error) {
	versions, err := s.versions(ctx, req.Values)
	if err != nil {
		return "", err
	}
	if !isBase(versions[0]) {
		return "", errors.New("it is itself a version of another template, so it cannot get versions; " +
			"set image on the base template")
	}
	withKey := func(key string) *api.Template {
		return versions.first(func(version *api.Template) bool {
			return key != "" && markOf(version).key == key && version.GetStatus() == api.TemplateStatusOk
		})
	}
	if version := withKey(declaredKey(req.Values)); version != nil {
		return version.GetID(), nil
	}
	r, err := s.openRecipe(ctx, req, b)
	if err != nil {
		return "", err
	}
	defer r.content.Close()
	if version := withKey(r.key); version != nil {
		return version.GetID(), nil
	}
	name := unsafeInName.ReplaceAllString(origin.Source(s.client, req.Values).Name(), "_")
	r.add.Body.Set("name", versions[0].GetName())
	r.add.Body.Set("version.base_template.id", versions[0].GetID())
	r.add.Body.Set("version.version_name", name[:min(len(name), maxVersionName)])
	return b.build(ctx, r)
}

// openRecipe opens the image, and prepares the request that makes a template with the planned settings.
func (s *store) openRecipe(ctx context.Context, req *generic.Request, b builder) (recipe, error) {
	settings := req.Type.Fields.Changes(req.Values, nil).Where(func(c attr.Change) bool {
		return !strings.HasPrefix(c.Wire, "version.")
	})
	body, _, err := settings.Encode()
	if err != nil {
		return recipe{}, err
	}
	cluster, err := engine.Lookup(ctx, s.client, api.GetCluster(b.clusterID))
	if err != nil {
		return recipe{}, fmt.Errorf("cluster_id: %w", err)
	}
	if !body.Has("os.type") && cluster.GetCpu().GetArchitecture() == api.ArchitectureX8664 {
		body.Set("os.type", "other_linux")
	}
	r := recipe{add: engine.CallOf(req.Type.Create, req), domainID: req.Values.String(imageDomain)}
	r.add.Body = body
	// A wrong domain should fail before a long download.
	if _, err := engine.Lookup(ctx, s.client, api.GetStorageDomain(r.domainID)); err != nil {
		return recipe{}, fmt.Errorf("%s: %w", imageDomain, err)
	}
	if r.content, err = origin.Open(ctx, s.client, req.Values); err != nil {
		return recipe{}, err
	}
	location := origin.Source(s.client, req.Values).String()
	r.key = cmp.Or(declaredKey(req.Values), imageKey(req.Values, location+" "+r.content.SHA256))
	return r, nil
}

// clusterForImage returns cluster_id, or else chooses a cluster. Every cluster of a data center can use the
// template, so the choice matters only if their architectures differ.
func clusterForImage(ctx context.Context, c *engine.Client, values tfvalue.Object) (string, error) {
	if values.Known("cluster_id") {
		return values.String("cluster_id"), nil
	}
	domain, err := engine.Lookup(ctx, c, api.GetStorageDomain(values.String(imageDomain)))
	if err != nil {
		return "", fmt.Errorf("%s: %w", imageDomain, err)
	}
	clusters, err := engine.List(ctx, c, api.ListClusters())
	if err != nil {
		return "", err
	}
	// The engine names a domain's data center only to an administrator.
	dataCenters := domain.GetDataCenters().GetDataCenter()
	clusters = slices.DeleteFunc(clusters, func(cluster *api.Cluster) bool {
		elsewhere := len(dataCenters) > 0 && cluster.GetDataCenter().GetID() != dataCenters[0].GetID()
		return elsewhere || cluster.GetCpu().GetType() == ""
	})
	differs := func(other *api.Cluster) bool {
		return other.GetDataCenter().GetID() != clusters[0].GetDataCenter().GetID() ||
			other.GetCpu().GetArchitecture() != clusters[0].GetCpu().GetArchitecture()
	}
	if len(clusters) == 0 || slices.ContainsFunc(clusters, differs) {
		return "", errors.New("the storage domain does not tell which cluster the template is for; set cluster_id")
	}
	byName := func(a, b *api.Cluster) int { return strings.Compare(a.GetName(), b.GetName()) }
	return slices.MinFunc(clusters, byName).GetID(), nil
}
