package template

import (
	"context"
	"fmt"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

const ovaScheme = "ova://"

func ovaPath(values tfvalue.Object) string {
	return strings.TrimPrefix(values.String("ova.path"), ovaScheme)
}

func (s *store) createFromOVA(ctx context.Context, req *generic.Request) (string, error) {
	values := req.Values
	host, err := engine.Do(ctx, s.client, api.GetHost(values.String("ova.host_id")))
	if err != nil {
		return "", fmt.Errorf("ova.host_id: %w", err)
	}
	clusterID := host.GetCluster().GetID()
	if values.Known("cluster_id") {
		clusterID = values.String("cluster_id")
	}
	switch existing, err := s.findBase(ctx, values.String("name"), clusterID); {
	case err != nil:
		return "", err
	case existing != nil:
		return "", &generic.ExistsError{Found: engine.Ref(existing.GetID())}
	}
	id, err := s.client.ImportTemplate(ctx, &api.ExternalTemplateImport{
		Url:           new(ovaScheme + ovaPath(values)),
		Host:          &api.Host{ID: host.ID},
		Cluster:       &api.Cluster{ID: &clusterID},
		StorageDomain: &api.StorageDomain{ID: new(values.String("ova.storage_domain_id"))},
		Template:      &api.Template{Name: new(values.String("name"))},
		// Otherwise the template keeps the OVA's ids, and the file can be imported only once.
		Clone: new(true),
	})
	if err != nil {
		// The engine reports a file that it cannot read as an internal error.
		return "", fmt.Errorf("importing ova.path %s, which must be an OVA that the user vdsm can read on host %s: %w",
			ovaPath(values), host.GetName(), err)
	}
	if id, err = awaitCopy(ctx, s.client, id); err != nil {
		return id, err
	}
	// The import takes every setting from the file.
	settings := engine.BodyOf(req)
	settings.Set("description", values.String("description"))
	return id, s.configure(ctx, &api.Template{ID: &id}, settings)
}
