package inventory

import (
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
	guest, err := findGuest(ctx, s.client, s.kind, req.Values.String("node_name"), req.Values.Int("vm_id"))
	return summaryOf(guest), err
}

// findGuest returns a guest's status, even if the guest has moved from the given node.
func findGuest(ctx context.Context, c *engine.Client, kind engine.Kind, node string, id int64) (engine.Guest, error) {
	guest, err := c.Status(ctx, kind, node, id)
	if errors.Is(err, engine.ErrNotFound) {
		if moved, found, _ := c.Locate(ctx, id); found && moved.Kind == kind {
			return c.Status(ctx, kind, moved.Node, id)
		}
	}
	return guest, err
}

// List asks each node, since the cluster's own listing lags.
func (s summaries) List(ctx context.Context, req *generic.Request) (docs []wire.Object, err error) {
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
		for _, guest := range guests {
			doc := summaryOf(guest)
			wanted, err := matches(doc, req.Values)
			if err != nil {
				return nil, err
			}
			if wanted {
				docs = append(docs, doc)
			}
		}
	}
	if req.Values.Bool("with_addresses") {
		return docs, s.addAddresses(ctx, req, docs)
	}
	return docs, nil
}

// matches reports whether a guest has the configured name and tags, and matches one value of every filter.
func matches(doc wire.Object, config tfvalue.Object) (bool, error) {
	isMissing := func(tag string) bool { return !slices.Contains(doc.Strings("tags"), tag) }
	otherName := !generic.MatchName(config.String(generic.PatternAttribute), doc.String("name"))
	if otherName || slices.ContainsFunc(config.Strings("tags"), isMissing) {
		return false, nil
	}
	for _, filter := range config.Objects("filter") {
		actual := doc.String(filter.String("name"))
		passes := false
		for _, value := range filter.Strings("values") {
			if !filter.Bool("regex") {
				value = "^" + regexp.QuoteMeta(value) + "$"
			}
			matched, err := regexp.MatchString(value, actual)
			if err != nil {
				return false, fmt.Errorf("filter.values: %w", err)
			}
			passes = passes || matched
		}
		if !passes {
			return false, nil
		}
	}
	return true, nil
}
