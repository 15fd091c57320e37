package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/property"
)

// Node is a member of the cluster.
type Node struct {
	Name   string
	Online bool
}

// Nodes lists the cluster's nodes.
func (c *Client) Nodes(ctx context.Context) ([]Node, error) {
	listed, err := SharedList(ctx, c, api.GetNodes())
	nodes := make([]Node, len(listed))
	for i, item := range listed {
		nodes[i] = Node{Name: item.GetNode(), Online: item.GetStatus() != "offline"}
	}
	return nodes, err
}

// Storage describes a storage on one node.
type Storage struct {
	ID, Type                string
	Content                 []string
	Shared, Active, Enabled bool
}

// Accepts reports whether the storage is set up for a content type.
func (s Storage) Accepts(content string) bool { return slices.Contains(s.Content, content) }

// StoresFiles reports whether the storage keeps each disk in a file, whose name has an extension.
func (s Storage) StoresFiles() bool {
	return slices.Contains([]string{"btrfs", "cifs", "dir", "glusterfs", "nfs"}, s.Type)
}

// Storages returns the node's storages that the login may use or audit, ordered by id.
func (c *Client) Storages(ctx context.Context, node string) ([]Storage, error) {
	listed, err := SharedList(ctx, c, api.GetNodeStorage(node))
	return storagesOf(listed), err
}

func storagesOf(listed []*api.GetNodeStorageItem) []Storage {
	storages := make([]Storage, len(listed))
	for i, item := range listed {
		storages[i] = Storage{
			ID: item.GetStorage(), Type: item.GetType(), Content: property.SplitList(item.GetContent()),
			Shared: item.GetShared(), Active: item.GetActive(), Enabled: item.GetEnabled(),
		}
	}
	slices.SortFunc(storages, func(a, b Storage) int { return cmp.Compare(a.ID, b.ID) })
	return storages
}
