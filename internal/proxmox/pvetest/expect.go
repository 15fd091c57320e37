package pvetest

import (
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/proxmox"
)

// ExpectConfig checks the configuration that a guest will have at its next start.
//
// Each wanted value is a comma-separated list of properties that the key must have. A property that
// starts with "!" is a prefix that none may have. "" stands for an absent key. The value of cipassword
// is the plain password, although the engine stores a hash.
func (r *Rig) ExpectConfig(id int, want map[string]string) {
	r.T.Helper()
	guest := r.Sim.MustGuest(id)
	for key, properties := range want {
		if key == "cipassword" && properties != "" {
			if !guest.HasPassword(properties) {
				r.T.Errorf("guest %d does not have the password %q", id, properties)
			}
		} else if !hasProperties(guest.Config[key], properties) {
			r.T.Errorf("%s of guest %d is %q, want %q", key, id, guest.Config[key], properties)
		}
	}
}

func hasProperties(value, want string) bool {
	properties := strings.Split(value, ",")
	for wanted := range strings.SplitSeq(want, ",") {
		if prefix, forbidden := strings.CutPrefix(wanted, "!"); forbidden {
			if slices.ContainsFunc(properties, func(p string) bool { return strings.HasPrefix(p, prefix) }) {
				return false
			}
		} else if !slices.Contains(properties, wanted) {
			return false
		}
	}
	return true
}

// ExpectConfigUnchanged checks that a guest's configuration is as it was, except for some keys.
func (r *Rig) ExpectConfigUnchanged(before proxmox.Guest, except ...string) {
	r.T.Helper()
	was := maps.Clone(before.Config)
	now := r.Sim.MustGuest(before.ID).Config
	for _, key := range except {
		delete(was, key)
		delete(now, key)
	}
	if !maps.Equal(was, now) {
		r.T.Errorf("guest %d changed:\n was %v\n is  %v", before.ID, was, now)
	}
}

// ExpectRestarts checks that a guest is running, and how often it has started since its first start.
func (r *Rig) ExpectRestarts(id, want int) {
	r.T.Helper()
	if guest := r.Sim.MustGuest(id); guest.Boots-1 != want || !guest.Running {
		r.T.Errorf("guest %d has started %d times and runs: %t; want it running after %d restarts",
			id, guest.Boots, guest.Running, want)
	}
}

// ExpectPending checks that exactly these keys of a guest's configuration wait for a restart.
func (r *Rig) ExpectPending(id int, want ...string) {
	r.T.Helper()
	if got := r.Sim.MustGuest(id).Pending; !slices.Equal(got, want) {
		r.T.Errorf("guest %d has %q pending, want %q", id, got, want)
	}
}

// ExpectNode checks which node a guest is on.
func (r *Rig) ExpectNode(id int, want string) {
	r.T.Helper()
	if got := r.Sim.MustGuest(id).Node; got != want {
		r.T.Errorf("guest %d is on %q, want %q", id, got, want)
	}
}

// ExpectVolumes checks the IDs of all volumes with a type of content.
func (r *Rig) ExpectVolumes(content string, want ...string) {
	r.T.Helper()
	if got := r.VolumeIDs(content); !slices.Equal(got, want) {
		r.T.Errorf("the engine has the %s volumes %q, want %q", content, got, want)
	}
}

// ExpectVolumesKept checks that the volumes from an earlier call of [Rig.GuestVolumes] still exist,
// and have not been replaced by new ones with the same names.
func (r *Rig) ExpectVolumesKept(before map[string]proxmox.Volume) {
	r.T.Helper()
	now := r.GuestVolumes()
	for id, volume := range before {
		if !now[id].Created.Equal(volume.Created) {
			r.T.Errorf("%s has lost its data", id)
		}
	}
}

// ExpectCounts checks the number of guests, and the number of their volumes.
func (r *Rig) ExpectCounts(guests, volumes int) {
	r.T.Helper()
	if len(r.Sim.Guests()) != guests || len(r.GuestVolumes()) != volumes {
		r.T.Errorf("want %d guests and %d volumes, got %v and %v", guests, volumes, r.Sim.Guests(), r.GuestVolumes())
	}
}

// ExpectNothingLeft checks that the engine has no guest, no VM disk and no ISO image.
func (r *Rig) ExpectNothingLeft() {
	r.T.Helper()
	if guests := r.Sim.Guests(); len(guests) > 0 {
		r.T.Errorf("the engine still has %v", guests)
	}
	r.ExpectVolumes("images")
	r.ExpectVolumes("iso")
}

// ExpectRequests checks, for each text, how many logged requests have it in their path.
func (r *Rig) ExpectRequests(want map[string]int) {
	r.T.Helper()
	for text, count := range want {
		if got := r.CountRequests(text); got != count {
			r.T.Errorf("%d requests have %q in their path, want %d: %v", got, text, count, r.Sim.Requests())
		}
	}
}
