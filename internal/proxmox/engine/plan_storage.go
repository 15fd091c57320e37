package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// SkipPlanChecksVariable names the environment variable that turns off the plan checks that read the cluster.
const SkipPlanChecksVariable = "VIRTFORM_SKIP_PLAN_CHECKS"

// CheckStorage returns an error, and the attribute to report it on, if the node or storage cannot take the
// content. A failed read is not an error here, because the apply reports it.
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
	takes := func(s Storage) bool { return content == "" || s.Accepts(content) }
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

// ExpectedFile is a file that a resource in this run's plan manages.
type ExpectedFile struct {
	// Name is the file's name as written in the configuration.
	Node, Name string
	New        bool
}

type expectedFiles struct {
	mu    sync.Mutex
	files []ExpectedFile
}

// ExpectFile records a planned file, and returns the files that were planned earlier with the same volume id.
func (c *Client) ExpectFile(id string, file ExpectedFile) []ExpectedFile {
	stored, _ := c.plannedFiles.LoadOrStore("file/"+id, new(expectedFiles))
	same, _ := stored.(*expectedFiles)
	same.mu.Lock()
	defer same.mu.Unlock()
	before := slices.Clone(same.files)
	same.files = append(same.files, file)
	return before
}
