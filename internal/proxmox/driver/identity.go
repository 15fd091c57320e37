package driver

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// identityAttribute holds the identity. It is an attribute, since a tainted guest has no private state.
const identityAttribute = "guest_identity"

// Identifiers are the values that distinguish a guest from a later one that reuses its id.
type Identifiers struct {
	// Unique holds random values, such as UUIDs and MAC addresses. One match is enough to identify the guest.
	Unique []string
	// Weak is a value that another guest may also have. It is used only when nothing else decides.
	Weak string
}

// identity is what state records in order to recognise its guest.
type identity struct {
	Identifiers
	// token is the random value that was sent with the create request. It is kept until the guest has been
	// read.
	token string
	// since is the Unix time at which the guest was created or first seen.
	since int64
}

func (i identity) value() tftypes.Value {
	fields := url.Values{"is": i.Unique, "since": {strconv.FormatInt(i.since, 10)}}
	for name, text := range map[string]string{"like": i.Weak, "token": i.token} {
		if text != "" {
			fields.Set(name, text)
		}
	}
	return tfvalue.String(fields.Encode())
}

// recordedIdentity parses the guest_identity attribute. For state that predates the attribute, it derives the
// identity from the guest as it was last read.
func recordedIdentity(state tfvalue.Object, private *PrivateState) identity {
	if !state.Known(identityAttribute) {
		if private.LastRead == nil {
			return identity{}
		}
		return identity{Identifiers: private.LastRead.layout.Identifiers(private.LastRead), since: private.FirstSeen}
	}
	fields, _ := url.ParseQuery(state.String(identityAttribute)) // What does not parse is not known.
	since, _ := strconv.ParseInt(fields.Get("since"), 10, 64)
	return identity{
		Identifiers: Identifiers{Unique: fields["is"], Weak: fields.Get("like")},
		token:       fields.Get("token"),
		since:       since,
	}
}

func (i identity) known() bool { return len(i.Unique) > 0 || i.Weak != "" }

// provenBy reports whether g has the token, or one of the unique values.
func (i identity) provenBy(g *Guest) bool {
	found := g.layout.Identifiers(g).Unique
	if i.token != "" {
		return g.token == i.token || slices.Contains(found, i.token)
	}
	return slices.ContainsFunc(found, func(value string) bool { return slices.Contains(i.Unique, value) })
}

// recordIdentity records g as the guest that this resource manages.
func (m *Machine) recordIdentity(g *Guest) {
	m.identity.Identifiers = m.layout.Identifiers(g)
	m.identity.token = ""
	if m.identity.since == 0 {
		m.identity.since = time.Now().Unix()
	}
	m.marks = g.marks
}

// find reads the guest and verifies that it is the one recorded in state. If writing is true, a matching weak
// identifier alone is not accepted as proof.
func (m *Machine) find(ctx context.Context, writing bool) (*Guest, error) {
	lastNode := m.Node
	current, err := m.ReadGuest(ctx)
	if m.identity.token != "" {
		if err == nil {
			// A guest that is still being made does not show the token yet.
			current, err = m.awaitUnlocked(ctx)
		}
		if errors.Is(err, errIDReused) || err == nil && !m.identity.provenBy(current) {
			return nil, fmt.Errorf("its create never took effect, and the id is another guest's: %w", guest.ErrGone)
		}
	}
	if err != nil {
		return nil, err
	}
	if m.identity.known() && !m.identity.provenBy(current) && m.isDifferentGuest(ctx, current, lastNode, writing) {
		return nil, m.idReusedError()
	}
	m.recordIdentity(current)
	return current, nil
}

// isDifferentGuest reports whether a guest that has none of the recorded unique identifiers is a different guest. All
// of them can be edited by hand, so it checks the node's task log for a destroy of this id, if the login may
// see the log.
func (m *Machine) isDifferentGuest(ctx context.Context, current *Guest, lastNode string, writing bool) bool {
	alike := m.layout.Identifiers(current).Weak == m.identity.Weak
	switch {
	case !alike && !m.layout.WeakIDIsEditable:
		return true
	case alike && len(m.identity.Unique) == 0 && !writing:
		return false
	case current.Node != lastNode || m.Client.Require(ctx, "/nodes/"+current.Node, "Sys.Audit") != nil:
		// Without Sys.Audit, the log lacks other users' tasks.
		return !alike
	}
	// A destroy in the second in which the guest was first seen may be of this guest or of the one that it
	// replaced. It counts against a guest that has lost its unique identifiers, but not one that never had any.
	since := m.identity.since
	if len(m.identity.Unique) == 0 {
		since++
	}
	destroyed, err := m.Client.ListTasks(ctx, current.Node, api.GetNodeTasksParams{
		Vmid:       new(m.ID),
		Typefilter: new(m.layout.taskType("destroy")),
		Since:      new(since),
		Source:     new("all"),
	})
	if err != nil {
		return true
	}
	return slices.ContainsFunc(destroyed, func(task engine.Task) bool { return task.Succeeded })
}

func (m *Machine) idReusedError() error {
	return fmt.Errorf("%w, and id %d now belongs to another guest. Forget it with `tofu state rm`; "+
		"then apply to make a new one, or import the other guest if it is to take its place", errIDReused, m.ID)
}

// changesIdentity reports whether the edits may change the guest's identifiers.
func (cs *ChangeSet) changesIdentity() bool {
	before, after := cs.Current.layout.Identifiers(cs.Current), cs.Current.layout.Identifiers(cs.After())
	makesNIC := slices.ContainsFunc(cs.Edits(), func(e *Edit) bool { return IsNIC(nil, e.Key) && e.Exists != nil })
	return makesNIC || before.Weak != after.Weak || !slices.Equal(before.Unique, after.Unique)
}
