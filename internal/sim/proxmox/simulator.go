// Package proxmox simulates a Proxmox VE cluster on its own wire protocol: tickets and
// tokens, permissions, tasks, locks, pending changes, storage, and SSH with SFTP.
//
// One mutex guards the whole cluster. Handlers and tasks run with it held, so they read like sequential code.
// They release it only inside cluster.sleep and cluster.unlocked.
//
// Each group of endpoints is a file that calls register from its init function. A request reaches its handler
// after it has been authenticated, authorised and validated against the engine's API schema. A group keeps its
// own state with stateOf, or in a sectionConfig.
//
// A "task time" is the configured duration of one simulated task. Other delays are multiples of it.
package proxmox

import (
	"cmp"
	"strconv"

	"github.com/virtform/virtform/internal/sim/proxmox/schema"
	"github.com/virtform/virtform/internal/sim/server"
)

// Every simulator starts with these credentials.
const (
	RootUser     = "root@pam"
	RootPassword = "virtform-sim"
	// AdminToken has every privilege, but like any token it is not root.
	AdminToken = adminUser + "!" + adminTokenName + "=" + adminTokenSecret

	adminUser        = "admin@pve"
	adminTokenName   = "sim"
	adminTokenSecret = "5f1b7c1e-0000-4000-8000-000000000001"
)

// Options are the settings of one simulator. The zero value is ready to use.
type Options struct {
	server.Options
	// Inventory is the cluster to start with: "default", or "recorded" for the single node
	// on which real exchanges were recorded.
	Inventory string
}

// Simulator is a running simulated cluster.
type Simulator struct {
	*server.Server
	cluster *cluster
	ssh     *sshServer
}

// New starts a simulator on loopback.
func New(options Options) (*Simulator, error) {
	api, err := schema.Load(options.EngineVersion)
	if err != nil {
		return nil, err
	}
	srv, err := server.New(options.Options)
	if err != nil {
		return nil, err
	}
	s := &Simulator{Server: srv, cluster: newCluster(api, srv.Jobs)}
	err = s.cluster.populate(cmp.Or(options.Inventory, "default"), options.VMs)
	if err == nil {
		// The starting inventory stays out of the journal.
		s.cluster.events = &srv.Events
		s.ssh, err = listenForSSH(s.cluster)
	}
	if err != nil {
		srv.Close()
		return nil, err
	}
	srv.Serve(s.cluster, apiRoot+"/access/ticket")
	return s, nil
}

// Env returns the variables that point the provider at this simulator.
func (s *Simulator) Env() map[string]string {
	env := map[string]string{
		"PROXMOX_VE_ENDPOINT":   s.URL() + "/",
		"PROXMOX_VE_USERNAME":   RootUser,
		"PROXMOX_VE_PASSWORD":   RootPassword,
		"PROXMOX_VE_INSECURE":   "true",
		"VIRTFORM_SIM_SSH_PORT": strconv.Itoa(s.SSHPort()),
	}
	defer s.cluster.lock()()
	if s.cluster.access.users[adminUser] != nil {
		env["PROXMOX_VE_API_TOKEN"] = AdminToken
	}
	return env
}

// Close stops the servers and abandons the tasks that still run.
func (s *Simulator) Close() {
	s.cluster.cancel()
	s.ssh.close()
	s.Server.Close()
}
