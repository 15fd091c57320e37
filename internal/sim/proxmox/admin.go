package proxmox

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/attr/shacrypt"
)

// Params are the parameters of a call, as a form would carry them.
type Params map[string]string

// Admin calls the API as root@pam. The call is not in the request log, and injected request faults do not apply
// to it. The path is relative to /api2/json. If the response is a task ID, Admin waits for the task and returns
// its error. If the engine rejects the call, the error wraps an *Error.
func (s *Simulator) Admin(method, path string, params Params) (json.RawMessage, error) {
	defer s.cluster.lock()()
	data, err := s.cluster.call(method, path, values(params))
	if err == nil {
		err = s.cluster.await(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", method, path, err)
	}
	return json.Marshal(data)
}

// WaitIdle waits until all tasks have ended and the HA manager has no work left.
func (s *Simulator) WaitIdle() { s.Jobs.Wait() }

// Guest is a copy of the engine's state for one VM or container.
type Guest struct {
	ID int
	// Type is "qemu" or "lxc".
	Type, Node, Pool string
	Running          bool
	// Boots counts every start, including the first.
	Boots int
	// Config is the configuration for the next boot, and Current is the one in effect now. Both hold cipassword
	// in its stored form; see HasPassword.
	Config, Current map[string]string
	// Pending lists the keys that differ between Config and Current.
	Pending []string
	// BlockedCleanups counts the starts that came before the node's clean-up: see Behaviour.CleanupDelay.
	BlockedCleanups int
}

// HasPassword reports whether the VM's cipassword is that password, in clear or as its SHA-256 hash.
func (g Guest) HasPassword(password string) bool {
	stored := g.Config["cipassword"]
	parts := strings.Split(stored, "$")
	return stored == password || len(parts) == 4 && stored == shacrypt.Hash(password, parts[2])
}

func (c *cluster) describe(g *guest) Guest {
	return Guest{
		ID: g.id, Type: g.kind.name, Node: g.node.name, Pool: c.access.poolOfGuest[g.id],
		Running: g.running, Boots: g.boots,
		Config: g.nextBoot(), Current: g.config.clone(), Pending: g.pendingKeys(),
		BlockedCleanups: g.blockedCleanups,
	}
}

// Guest looks a guest up on any node.
func (s *Simulator) Guest(vmid int) (Guest, bool) {
	defer s.cluster.lock()()
	if g := s.cluster.guests[vmid]; g != nil {
		return s.cluster.describe(g), true
	}
	return Guest{}, false
}

// Guests lists every guest by id.
func (s *Simulator) Guests() []Guest {
	defer s.cluster.lock()()
	var all []Guest
	for _, g := range s.cluster.guestsInOrder() {
		all = append(all, s.cluster.describe(g))
	}
	return all
}

// Restarts counts a guest's boots after its first.
func (s *Simulator) Restarts(vmid int) int {
	g, _ := s.Guest(vmid)
	return max(0, g.Boots-1)
}

// PowerAction is how a guest's power changed.
type PowerAction string

// These are the power actions. In a shutdown the guest powers itself off, while a stop cuts its power.
const (
	PowerStart    PowerAction = "start"
	PowerShutdown PowerAction = "shutdown"
	PowerStop     PowerAction = "stop"
)

// PowerEvent is one change of a guest's power.
type PowerEvent struct {
	VMID   int
	Action PowerAction
	Time   time.Time
}

// PowerEvents lists the power changes of all guests in order, including guests that were destroyed.
func (s *Simulator) PowerEvents() []PowerEvent {
	defer s.cluster.lock()()
	return slices.Clone(s.cluster.powerEvents)
}

// Volume is a disk or a file on a storage.
type Volume struct {
	ID string
	// Node is empty on a shared storage.
	Node, Content string
	Size          int64
	// Owner is the guest id in a disk's name. It is 0 for a file.
	Owner int
	// Created distinguishes a volume from an earlier one with the same name.
	Created time.Time
	// Data is what WriteDisk put on this disk, or on the one that it was copied or restored from.
	Data string
}

// Volumes lists what is on every storage of every node.
func (s *Simulator) Volumes() []Volume {
	defer s.cluster.lock()()
	var all []Volume
	for at, held := range s.cluster.stores {
		for _, v := range held.volumes() {
			all = append(all, Volume{
				ID: v.id(), Node: at.node, Content: s.cluster.listedContent(v),
				Size: v.size, Owner: v.owner, Created: v.created, Data: v.data,
			})
		}
	}
	slices.SortFunc(all, func(a, b Volume) int { return strings.Compare(a.Node+"/"+a.ID, b.Node+"/"+b.ID) })
	return all
}

// mustFind returns found, and panics if it is nil. That happens only when a test names something that does not exist.
func mustFind[T any](found *T, name any) *T {
	if found == nil {
		panic(fmt.Sprintf("the simulator has nothing named %v", name))
	}
	return found
}

// WriteDisk simulates a guest writing to a disk. The text follows the disk through copies, moves, snapshots and
// backups, and tests read it from Volume.Data.
func (s *Simulator) WriteDisk(nodeName, volumeID, text string) {
	defer s.cluster.lock()()
	mustFind(s.cluster.volume(mustFind(s.cluster.nodeNamed(nodeName), nodeName), volumeID), volumeID).data = text
}

// File returns the first 32 MiB of a stored file, such as local:snippets/a.yaml.
func (s *Simulator) File(nodeName, volumeID string) ([]byte, bool) {
	defer s.cluster.lock()()
	if v := s.cluster.volume(mustFind(s.cluster.nodeNamed(nodeName), nodeName), volumeID); v != nil && v.file != nil {
		return slices.Clone(v.file.head), true
	}
	return nil, false
}

// PutFile stores a file, as someone at the node's console would. It is executable.
func (s *Simulator) PutFile(nodeName, volumeID string, content []byte) error {
	defer s.cluster.lock()()
	ref, err := s.cluster.parseVolumeID(mustFind(s.cluster.nodeNamed(nodeName), nodeName), volumeID)
	if err == nil {
		ref.write(newBlob(content)).file.mode = 0o755
	}
	return err
}

// AddSharedStorage adds an NFS storage that takes every type of content.
func (s *Simulator) AddSharedStorage(id string) error {
	_, err := s.Admin(http.MethodPost, storagesPath, Params{
		"storage": id, "type": "nfs", "server": "nas.example.com", "export": "/export/" + id,
		"content": "backup,images,import,iso,rootdir,snippets,vztmpl",
	})
	return err
}

// ManageWithHA makes a guest an HA resource whose requested state is its current power state.
func (s *Simulator) ManageWithHA(vmid int) error {
	state := "stopped"
	if g, _ := s.Guest(vmid); g.Running {
		state = "started"
	}
	_, err := s.Admin(http.MethodPost, haResourcesPath, Params{"sid": fmt.Sprint(vmid), "state": state})
	return err
}

// MoveGuest puts a guest and its local disks on another node at once, without a restart.
func (s *Simulator) MoveGuest(vmid int, nodeName string) error {
	c := s.cluster
	defer c.lock()()
	g, target := mustFind(c.guests[vmid], vmid), mustFind(c.nodeNamed(nodeName), nodeName)
	if g.node == target {
		return nil
	}
	return c.relocate(g, target, nil)
}

// AddUser adds a user, and a role that grants the user the privileges on every path. It returns an API token
// with the same privileges, in the format of PROXMOX_VE_API_TOKEN.
func (s *Simulator) AddUser(id, password string, privileges ...string) (string, error) {
	name, _, _ := strings.Cut(id, "@")
	user := values{"userid": id}
	user.merge(values{"password": password})
	var response json.RawMessage
	for _, step := range []struct {
		method, path string
		params       Params
	}{
		{http.MethodPost, "/access/roles", Params{"roleid": "role-" + name, "privs": strings.Join(privileges, ",")}},
		{http.MethodPost, "/access/users", Params(user)},
		{http.MethodPut, "/access/acl", Params{"path": "/", "users": id, "roles": "role-" + name}},
		{http.MethodPost, "/access/users/" + id + "/token/api", Params{"privsep": "0"}},
	} {
		var err error
		if response, err = s.Admin(step.method, step.path, step.params); err != nil {
			return "", err
		}
	}
	var created struct {
		Value string `json:"value"`
	}
	err := json.Unmarshal(response, &created)
	return id + "!api=" + created.Value, err
}

// StageNetworkChange leaves a new bridge, vmbr99, staged on the node and not applied.
func (s *Simulator) StageNetworkChange(nodeName string) error {
	_, err := s.Admin(http.MethodPost, "/nodes/"+nodeName+"/network", Params{"iface": "vmbr99", "type": "bridge"})
	return err
}
