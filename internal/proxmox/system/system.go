// Package system serves the settings that a cluster and its nodes always have.
package system

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns the package's overlays. The one named "settings" serves any set of options.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"settings": {Store: func(_ *engine.Client, plain generic.Store) generic.Store { return options{plain} }},
		"time":     {Store: func(_ *engine.Client, plain generic.Store) generic.Store { return clock{plain} }},
		"dns": {
			Store:    func(_ *engine.Client, plain generic.Store) generic.Store { return resolver{plain} },
			Validate: validateResolver,
		},
		"hagroup": {
			Store: func(_ *engine.Client, plain generic.Store) generic.Store { return haGroups{plain} },
			Plan:  planHAGroup,
		},
		"haresource": {Plan: planHAResource},
		"hosts": {
			Store:    func(_ *engine.Client, plain generic.Store) generic.Store { return hosts{plain} },
			Validate: validateHosts,
		},
	}
}

type options struct{ generic.Store }

// Update clears nothing when the resource is created, because that plan could not show the old values.
func (s options) Update(ctx context.Context, req *generic.Request) error {
	if req.Prior == nil {
		req.Cleared = nil
		if len(req.Body) == 0 {
			return nil
		}
	}
	return s.Store.Update(ctx, req)
}

type clock struct{ generic.Store }

// Read derives the time zone's offset from "localtime", which is the node's wall clock read as UTC.
func (s clock) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	zone := time.FixedZone("", int(doc.Int("localtime")-doc.Int("time")))
	doc["local_time"] = time.Unix(doc.Int("time"), 0).In(zone).Format(time.RFC3339)
	return doc, nil
}

var serverFields = []string{"dns1", "dns2", "dns3"}

func validateResolver(config tfvalue.Object, diags *diag.Diagnostics) {
	if count := len(tfvalue.AsList(config["servers"])); count > len(serverFields) {
		diags.AddAttributeError(path.Root("servers"), "Too many servers",
			fmt.Sprintf("There are %d, and a node takes at most %d.", count, len(serverFields)))
	}
}

// resolver shows a node's three name servers as one list.
type resolver struct{ generic.Store }

func (s resolver) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	servers := []string{}
	for _, field := range serverFields {
		if doc.Has(field) {
			servers = append(servers, doc.String(field))
		}
	}
	doc["servers"] = servers
	return doc, nil
}

// Update sends every server, since the node forgets those that a write omits.
func (s resolver) Update(ctx context.Context, req *generic.Request) error {
	servers := req.Current.Strings("servers")
	if !req.Config.Null("servers") {
		servers = req.Values.Strings("servers")
	}
	req.Body, req.Cleared = wire.Object{"search": req.Values.String("domain")}, nil
	for i, server := range servers {
		req.Body[serverFields[i]] = server
	}
	return s.Store.Update(ctx, req)
}
