package ovirt

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/virtform/virtform/internal/sim/server"
)

// AllGuests is the name to pass to SetGuest for every VM that has no behaviour of its own.
const AllGuests = ""

// SetGuest sets how a guest behaves, by its VM's id or name. The VM need not exist yet.
func (s *Simulator) SetGuest(vm string, guest Guest) {
	s.locked(func(e *engine) { e.guests[vm] = guest })
}

// History returns what has happened to a VM.
func (s *Simulator) History(vmID string) History {
	var history History
	s.locked(func(e *engine) {
		if kept := e.histories[vmID]; kept != nil {
			history = *kept
			history.Boots = slices.Clone(kept.Boots)
		}
	})
	return history
}

// Restarts counts a VM's boots after its first.
func (s *Simulator) Restarts(vmID string) int { return max(0, len(s.History(vmID).Boots)-1) }

// FailNext makes the next work of a kind fail after its request was accepted. As in the engine, the reason
// appears only in an event.
func (s *Simulator) FailNext(w Work, reason string) {
	s.locked(func(e *engine) { e.failures[w] = append(e.failures[w], reason) })
}

// ClearFailures discards the failures that FailNext queued and that have not happened yet.
func (s *Simulator) ClearFailures() {
	s.locked(func(e *engine) { clear(e.failures) })
}

// ExpireTokens ends every session, as an idle timeout or a restart of the engine does.
func (s *Simulator) ExpireTokens() {
	s.locked(func(e *engine) {
		clear(e.tokens)
		clear(e.sessions)
	})
}

// SetSessionLimit limits how many sessions one user may have, as ENGINE_MAX_USER_SESSIONS does.
func (s *Simulator) SetSessionLimit(limit int) {
	s.locked(func(e *engine) { e.sessionLimit = limit })
}

// Sessions counts the tokens that have been used and not logged out.
func (s *Simulator) Sessions() (count int) {
	s.locked(func(e *engine) { count = len(e.sessions) })
	return count
}

// SetHostResponding makes a host non-responsive and its VMs unknown, or brings them back.
func (s *Simulator) SetHostResponding(hostID string, responding bool) {
	s.locked(func(e *engine) { e.setResponding(e.mustFind(hosts, hostID), responding) })
}

// Pause pauses a running VM, as a storage error does. The start action resumes it.
func (s *Simulator) Pause(vmID string) {
	s.locked(func(e *engine) {
		if vm := e.mustFind(vms, vmID); vm.has("host") {
			beginTransition(vm, "paused")
		}
	})
}

// StartBackup starts a backup of a VM. The backup locks the VM until end is called.
func (s *Simulator) StartBackup(vmID string) (end func() error, err error) {
	path := "/vms/" + vmID + "/backups"
	body, err := s.Admin(http.MethodPost, path, "")
	if err != nil {
		return nil, err
	}
	var backup struct {
		ID string `json:"id"`
	}
	return func() error {
		_, err := s.Do(http.MethodPost, path+"/"+backup.ID+"/finalize", "")
		return err
	}, json.Unmarshal(body, &backup)
}

// AddUser adds a user who is not an administrator, and returns the environment variables to log in as that user.
// The user has PowerUserRole on the data center Default, which is enough to create VMs and disks and to manage
// those.
func (s *Simulator) AddUser(name string) map[string]string {
	s.locked(func(e *engine) {
		user := e.register(users, e.addDirectoryUser(name))
		grant(e.mustFind(dataCenters, s.IDs.DataCenter), first(e.named(roles, "PowerUserRole")), user)
	})
	env := s.Env()
	env["OVIRT_USERNAME"] = name + "@" + loginProfile
	return env
}

// BlockTransferURLs drops every connection to the transfer URL of a host, to that of the
// engine's proxy, or to both.
func (s *Simulator) BlockTransferURLs(host, proxy bool) {
	s.locked(func(e *engine) {
		e.blockedPaths[hostImagePath] = host
		e.blockedPaths[proxyImagePath] = proxy
	})
}

// DiskContent returns the bytes that were uploaded to a disk.
func (s *Simulator) DiskContent(diskID string) []byte {
	var data []byte
	s.locked(func(e *engine) {
		content := e.mustFind(disks, diskID).content
		data = content.read(0, min(content.size(), keptImageBytes))
	})
	return data
}

// mustFind panics on an unknown id, which is a mistake in the calling test.
func (e *engine) mustFind(k *kind, id string) *object {
	o := e.find(k, id)
	if o == nil {
		panic(fmt.Sprintf("the simulator has no %s with the id %q", k.element, id))
	}
	return o
}

// Locked refuses a request as the engine does when other work holds its object.
func Locked() server.Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		errorResponse(withOperation("perform the operation", conflict(lockedObject))).write(w, r)
	}
}

// ExpiredToken ends every session just before the request, which then gets the engine's 401.
func (s *Simulator) ExpiredToken() server.Fault { return server.Before(s.ExpireTokens) }

// InvalidGrantPage responds with the HTML page that some engines send for an expired token.
func InvalidGrantPage() server.Fault {
	return server.Respond(http.StatusUnauthorized, "text/html;charset=UTF-8",
		"<html><head><title>Error</title></head><body>invalid_grant: The provided authorization grant for the auth "+
			"code has expired.</body></html>")
}
