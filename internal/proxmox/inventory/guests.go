package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Summaries returns the store of the data sources that find guests of one kind. Its documents have the fields
// vm_id, name, node_name, status, template and tags.
func Summaries(kind engine.Kind) func(*engine.Client, generic.Store) generic.Store {
	return func(c *engine.Client, plain generic.Store) generic.Store { return summaries{plain, c, kind} }
}

type summaries struct {
	generic.Store
	client *engine.Client
	kind   engine.Kind
}

func summaryOf(g engine.Guest) wire.Object {
	return wire.Object{
		"vm_id": g.ID, "name": g.Name, "node_name": g.Node, "status": g.Status, "template": g.Template,
		"tags": userTags(g.Tags),
	}
}

// userTags returns a guest's tags in order, without the runtime's own marks.
func userTags(text string) []string {
	tags := slices.DeleteFunc(append([]string{}, property.SplitList(text)...), guest.IsMark)
	slices.Sort(tags)
	return tags
}

func (s summaries) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	g, err := findGuest(ctx, s.client, s.kind, req.Values.String("node_name"), req.Values.Int("vm_id"))
	return summaryOf(g), err
}

// findGuest returns a guest's status, even if the guest has moved from the given node.
func findGuest(ctx context.Context, c *engine.Client, kind engine.Kind, node string, id int64) (engine.Guest, error) {
	g, err := c.Status(ctx, kind, node, id)
	if !errors.Is(err, engine.ErrNotFound) {
		return g, err
	}
	moved, found, locateErr := c.Locate(ctx, id)
	if found && moved.Kind == kind {
		return c.Status(ctx, kind, moved.Node, id)
	}
	return g, cmp.Or(locateErr, err)
}

// List asks each node, since the cluster's own listing lags.
func (s summaries) List(ctx context.Context, req *generic.Request) (docs []wire.Object, err error) {
	filters, err := parseFilters(req.Values)
	if err != nil {
		return nil, err
	}
	nodes := []engine.Node{{Name: req.Values.String("node_name")}}
	if nodes[0].Name == "" {
		if nodes, err = s.client.Nodes(ctx); err != nil {
			return nil, err
		}
		slices.SortFunc(nodes, func(a, b engine.Node) int { return strings.Compare(a.Name, b.Name) })
	}
	for _, node := range nodes {
		guests, err := s.client.NodeGuests(ctx, s.kind, node.Name)
		if errors.Is(err, engine.ErrNodeDown) {
			summary := fmt.Sprintf("The guests of node %q are missing from the list", node.Name)
			req.Diagnostics.AddWarning(summary, err.Error())
		} else if err != nil {
			return nil, err
		}
		for _, g := range guests {
			if doc := summaryOf(g); matches(doc, req.Values, filters) {
				docs = append(docs, doc)
			}
		}
	}
	if req.Values.Bool("with_addresses") {
		return docs, s.addAddresses(ctx, req, docs)
	}
	return docs, nil
}

// filter is a filter block. A guest passes if its field matches any of the patterns.
type filter struct {
	field    string
	patterns []*regexp.Regexp
}

func parseFilters(config tfvalue.Object) ([]filter, error) {
	var filters []filter
	for _, block := range config.Objects("filter") {
		f := filter{field: block.String("name")}
		for _, value := range block.Strings("values") {
			if !block.Bool("regex") {
				value = "^" + regexp.QuoteMeta(value) + "$"
			}
			pattern, err := regexp.Compile(value)
			if err != nil {
				return nil, fmt.Errorf("filter.values: %w", err)
			}
			f.patterns = append(f.patterns, pattern)
		}
		filters = append(filters, f)
	}
	return filters, nil
}

// matches reports whether a guest has the configured name and tags, and passes every filter.
func matches(doc wire.Object, config tfvalue.Object, filters []filter) bool {
	for _, f := range filters {
		matchesField := func(pattern *regexp.Regexp) bool { return pattern.MatchString(doc.String(f.field)) }
		if !slices.ContainsFunc(f.patterns, matchesField) {
			return false
		}
	}
	isMissing := func(tag string) bool { return !slices.Contains(doc.Strings("tags"), tag) }
	hasTags := !slices.ContainsFunc(config.Strings("tags"), isMissing)
	return hasTags && generic.MatchName(config.String(generic.PatternAttribute), doc.String("name"))
}
