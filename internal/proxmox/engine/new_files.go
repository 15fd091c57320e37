package engine

import "context"

// newFileKey identifies a file. The node is left out for a shared storage.
func (c *Client) newFileKey(ctx context.Context, node, id string) string {
	if c.IsOnSharedStorage(ctx, node, id) {
		node = ""
	}
	return "new file/" + node + "/" + id
}

// BeginFile records that this run is about to write a file that did not exist.
func (c *Client) BeginFile(ctx context.Context, node, id string) {
	c.plannedFiles.Store(c.newFileKey(ctx, node, id), true)
}

// HasBegunFile reports whether this run has called [Client.BeginFile] for the file.
func (c *Client) HasBegunFile(ctx context.Context, node, id string) bool {
	_, begun := c.plannedFiles.Load(c.newFileKey(ctx, node, id))
	return begun
}

// IsOnSharedStorage reports whether all nodes see the same volume under this id. It is false if the storages
// cannot be listed.
func (c *Client) IsOnSharedStorage(ctx context.Context, node, volume string) bool {
	id, _, _ := SplitVolume(volume)
	storages, _ := c.Storages(ctx, node)
	for _, storage := range storages {
		if storage.ID == id {
			return storage.Shared
		}
	}
	return false
}
