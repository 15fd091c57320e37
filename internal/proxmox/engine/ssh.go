package engine

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/nodessh"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport/wire"
)

// DefaultSSHPort is used for nodes that SSHConfig.Nodes lacks.
const DefaultSSHPort = 22

// SSHConfig is the provider's ssh block.
type SSHConfig struct {
	nodessh.Config
	// Nodes holds the host and port of each node that the user listed. If the host is empty, the address is
	// found as for an unlisted node.
	Nodes map[string]SSHNode
	// ByDNS uses a node's name as its address, instead of asking the API.
	ByDNS bool
}

// SSHNode is where a node's SSH server listens.
type SSHNode struct {
	Host string
	Port int64
}

// SSH returns the SSH client for the nodes, if the provider has SSH credentials.
func (c *Client) SSH() (*nodessh.Client, bool) { return c.ssh, c.ssh != nil }

func (c *Client) sshAddress(ctx context.Context, node string) (address string, err error) {
	place, listed := c.config.SSH.Nodes[node]
	if !listed {
		place.Port = DefaultSSHPort
	}
	switch {
	case place.Host != "":
	case c.config.SSH.ByDNS:
		place.Host = node
	default:
		place.Host, err = c.cache.constants.Get(ctx, "address of "+node, func(ctx context.Context) (string, error) {
			return c.nodeAddress(ctx, node)
		})
	}
	return net.JoinHostPort(strings.Trim(place.Host, "[]"), strconv.FormatInt(place.Port, 10)), err
}

// nodeAddress returns the address of a node. It prefers the interface that has the default route, and falls
// back to the node's name.
func (c *Client) nodeAddress(ctx context.Context, node string) (string, error) {
	interfaces, err := List(ctx, c, api.GetNodeNetwork(node))
	if err != nil {
		return "", fmt.Errorf("finding the address of node %q, which an ssh.node block can give instead: %w", node, err)
	}
	type nic = *api.GetNodeNetworkItem
	preferences := []func(nic) (address *string, usable bool){
		func(n nic) (*string, bool) { return n.Address, n.Gateway != nil },
		func(n nic) (*string, bool) { return n.Address6, n.Gateway6 != nil },
		func(n nic) (*string, bool) { return n.Address, true },
	}
	for _, addressOf := range preferences {
		for _, iface := range interfaces {
			if address, usable := addressOf(iface); usable && address != nil {
				host, _, _ := strings.Cut(*address, "/")
				return host, nil
			}
		}
	}
	return node, nil
}

// NeedsPath reports whether a volume can be imported as a disk only by its path on the node. Only root may
// pass a path. The id of any other volume is a valid "import-from".
func NeedsPath(volume string) bool {
	_, content, _ := SplitVolume(volume)
	return content != "" && content != "import"
}

// CanImport checks that the credentials allow [Client.ImportDisk] for a volume. It sends no request. The error
// explains the alternatives.
func (c *Client) CanImport(volume string) error {
	if _, isRoot := c.Root(); isRoot || c.ssh != nil || !NeedsPath(volume) {
		return nil
	}
	storage, content, _ := SplitVolume(volume)
	return fmt.Errorf(`%q is %s content, from which only root can make a disk, `+
		`and the provider has neither the password of root@pam nor SSH.

An API token is enough for an image that is stored as import content:

  resource "proxmox_download_file" "image" {
    content_type = "import"
    datastore_id = %q
    file_name    = "image.qcow2" # or .raw or .vmdk, as the image is
    # node_name and url as before
  }

Otherwise give the provider an ssh block, or the username root@pam with its password`, volume, content, storage)
}

// ImportDisk creates a disk from a volume, in a slot of an existing VM. Drive holds the slot's sub-keys, with
// "file" in the form "storage:0".
func (c *Client) ImportDisk(ctx context.Context, node string, id int64, slot, volume string, drive wire.Object) error {
	if err := c.CanImport(volume); err != nil {
		return err
	}
	caller := c
	byAPI := true
	source := volume
	if NeedsPath(volume) {
		if root, isRoot := c.Root(); isRoot {
			caller = root
		} else {
			byAPI = false
		}
		var err error
		if source, err = caller.volumePath(ctx, node, volume); err != nil {
			return err
		}
	}
	drive = drive.Clone()
	drive["import-from"] = source
	format, _ := property.VM(slot)
	value, err := format.Print(drive)
	if err != nil {
		return err
	}
	if byAPI {
		return caller.Run(ctx, api.PostNodeQemuConfig(node, id).With(wire.Object{slot: value}).Call)
	}
	return retryLocked(ctx, func(ctx context.Context) error {
		_, err := c.RunOnNode(ctx, node, "/usr/sbin/qm", "set", strconv.FormatInt(id, 10), "--"+slot, value)
		return err
	})
}

func (c *Client) volumePath(ctx context.Context, node, volume string) (string, error) {
	storage, _, _ := SplitVolume(volume)
	details, err := Do(ctx, c, api.GetNodeStorageContentByVolume(node, storage, volume))
	if err == nil {
		return details.GetPath(), nil
	}
	// For a missing file, the cluster's message is about its format, so the listing is checked.
	if _, found, listErr := c.Volume(ctx, node, volume); listErr == nil && !found {
		return "", fmt.Errorf("node %q has no file %q", node, volume)
	}
	return "", err
}

// RunOnNode runs a Proxmox VE command over SSH. The provider must have SSH credentials. A failure is
// classified like that of a task.
func (c *Client) RunOnNode(ctx context.Context, node string, argv ...string) (string, error) {
	defer c.changes.Add(1)
	output, err := c.ssh.Run(ctx, node, nil, argv...)
	if err != nil {
		if kind := kindOf(err.Error()); kind != nil {
			err = fmt.Errorf("%w: %w", kind, err)
		}
	}
	return output, err
}

// WriteOnNode writes a file over SSH. The provider must have SSH credentials.
func (c *Client) WriteOnNode(ctx context.Context, node string, file nodessh.File) error {
	defer c.changes.Add(1)
	return c.ssh.Write(ctx, node, file)
}
