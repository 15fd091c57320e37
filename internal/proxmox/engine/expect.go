package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Expect notes that this run plans to create or change an object, such as "storage/nas". Core plans
// a resource after those that it refers to, so its checks can then pass over what is not there yet.
func (c *Client) Expect(object string) { c.expected.Store(object, true) }

// Expected reports whether [Client.Expect] was called for an object.
func (c *Client) Expected(object string) bool {
	_, found := c.expected.Load(object)
	return found
}

// CheckStorage fails a plan that would put content on a node or storage that cannot take it, and
// names the attribute to blame. What cannot be read is no failure: apply reports that.
func (c *Client) CheckStorage(ctx context.Context, node, id, content string) (attribute string, _ error) {
	var names []string
	nodes, _ := c.Nodes(ctx)
	for _, member := range nodes {
		names = append(names, member.Name)
	}
	if len(names) > 0 && node != "localhost" && !slices.Contains(names, node) {
		return "node_name", fmt.Errorf(
			"the cluster has no node %q; set node_name to one of: %s",
			node,
			strings.Join(names, ", "),
		)
	}
	storages, err := c.Storages(ctx, node)
	// This run may also be about to grant the privilege that shows the storage.
	if err != nil || len(storages) == 0 || c.Expected("storage/"+id) {
		return "", nil //nolint:nilerr // see above
	}
	names = nil
	problem := fmt.Sprintf("node %q has no storage %q, or this login lacks Datastore.Audit on /storage/%[2]s", node, id)
	for _, storage := range storages {
		takes := content == "" || storage.Takes(content)
		switch {
		case storage.ID != id && takes && storage.Enabled:
			names = append(names, storage.ID)
		case storage.ID != id:
		case !storage.Enabled:
			problem = fmt.Sprintf("storage %q is not enabled on node %q", id, node)
		case !takes:
			problem = fmt.Sprintf("storage %q does not take %s content", id, content)
		default:
			return "", nil
		}
	}
	if len(names) > 0 {
		problem += "; set datastore_id to one of: " + strings.Join(names, ", ")
	}
	return "datastore_id", fmt.Errorf("%s. If this configuration sets the storage up, refer to its resource", problem)
}

// ExpectedFile is a file that a resource of this run's plan stands for.
type ExpectedFile struct {
	// Name is as the configuration spells it.
	Node, Name string
	New        bool
}

type expectedFiles struct {
	mu    sync.Mutex
	files []ExpectedFile
}

// ExpectFile notes a planned file, and returns those that were planned with the same volume id before.
func (c *Client) ExpectFile(id string, file ExpectedFile) []ExpectedFile {
	stored, _ := c.expected.LoadOrStore("file/"+id, new(expectedFiles))
	same, _ := stored.(*expectedFiles)
	same.mu.Lock()
	defer same.mu.Unlock()
	before := slices.Clone(same.files)
	same.files = append(same.files, file)
	return before
}
