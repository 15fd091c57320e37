package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// SkipPlanChecksVariable turns off the checks of a plan that ask the cluster.
const SkipPlanChecksVariable = "VIRTFORM_SKIP_PLAN_CHECKS"

// CheckStorage fails a plan that would put content on a node or storage that cannot take it, and
// names the attribute to blame. What cannot be read is no failure: apply reports that.
func (c *Client) CheckStorage(ctx context.Context, node, id, content string) (attribute string, _ error) {
	if c.Getenv(SkipPlanChecksVariable) != "" {
		return "", nil
	}
	var names []string
	nodes, _ := c.Nodes(ctx)
	for _, known := range nodes {
		names = append(names, known.Name)
	}
	if len(names) > 0 && node != "localhost" && !slices.Contains(names, node) {
		return "node_name", fmt.Errorf("the cluster has no node %q; set node_name to one of: %s",
			node, strings.Join(names, ", "))
	}
	storage, storages, err := c.FindStorage(ctx, node, id)
	// This run may also be about to grant the privilege that shows the storage.
	if err != nil || len(storages) == 0 || c.IsPlanned(id) {
		return "", nil //nolint:nilerr // see above
	}
	takes := func(s Storage) bool { return content == "" || s.Takes(content) }
	problem := fmt.Sprintf("node %q has no storage %q, or this login lacks Datastore.Audit on /storage/%[2]s", node, id)
	if storage != nil {
		if takes(*storage) {
			return "", nil
		}
		problem = fmt.Sprintf("storage %q does not take %s content", id, content)
	}
	names = nil
	for _, other := range storages {
		if takes(other) {
			names = append(names, other.ID)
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
	stored, _ := c.plannedFiles.LoadOrStore("file/"+id, new(expectedFiles))
	same, _ := stored.(*expectedFiles)
	same.mu.Lock()
	defer same.mu.Unlock()
	before := slices.Clone(same.files)
	same.files = append(same.files, file)
	return before
}
