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
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// identityAttribute holds the identity. It is an attribute, since a tainted guest has no private state.
const identityAttribute = "guest_identity"

// Traces are what tells a guest from a later one that reuses its id.
type Traces struct {
	// Unique are random values, such as UUIDs and MAC addresses. Any one that remains proves the guest.
	Unique []string
	// Weak is a value that another guest may have too. It decides only where nothing else can.
	Weak string
}

// identity is what state knows of the guest that it stands for.
type identity struct {
	Traces
	// token is the random value that its create carried, for as long as nothing else is known of it.
	token string
	// since is when it was made or first seen, in seconds since 1970.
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

// recordedIdentity reads the attribute, or for state from before that existed, the guest as it was last seen.
func recordedIdentity(state tfvalue.Object, record *Record) identity {
	if !state.Known(identityAttribute) {
		if record.Seen == nil {
			return identity{}
		}
		return identity{Traces: record.Seen.layout.Traces(record.Seen), since: record.Met}
	}
	fields, _ := url.ParseQuery(state.String(identityAttribute)) // What does not parse is not known.
	since, _ := strconv.ParseInt(fields.Get("since"), 10, 64)
	return identity{Traces: Traces{Unique: fields["is"], Weak: fields.Get("like")}, token: fields.Get("token"), since: since}
}

func (i identity) known() bool { return len(i.Unique) > 0 || i.Weak != "" }

// provenBy reports whether g has the token, or one of the unique values.
func (i identity) provenBy(g *Guest) bool {
	found := g.layout.Traces(g).Unique
	if i.token != "" {
		return g.token == i.token || slices.Contains(found, i.token)
	}
	return slices.ContainsFunc(found, func(value string) bool { return slices.Contains(i.Unique, value) })
}

// recognise records g as the guest that state stands for.
func (m *Machine) recognise(g *Guest) {
	m.identity.Traces, m.identity.token = m.layout.Traces(g), ""
	if m.identity.since == 0 {
		m.identity.since = time.Now().Unix()
	}
	m.marks = g.marks
}

// find reads the guest's configuration, and makes sure that it is the one that state stands for.
// Before a write it takes no likeness for proof.
func (m *Machine) find(ctx context.Context, writing bool) (*Guest, error) {
	lastNode := m.Node
	have, err := m.Have(ctx)
	if m.identity.token != "" {
		if err == nil {
			// A guest that is still being made does not show the token yet.
			have, err = m.awaitUnlocked(ctx)
		}
		if errors.Is(err, errAnothersID) || err == nil && !m.identity.provenBy(have) {
			return nil, fmt.Errorf("its create never took effect, and the id is another guest's: %w", guest.ErrGone)
		}
	}
	if err != nil {
		return nil, err
	}
	if m.identity.known() && !m.identity.provenBy(have) && m.isAnother(ctx, have, lastNode, writing) {
		return nil, m.someoneElses()
	}
	m.recognise(have)
	return have, nil
}

// isAnother decides about a guest that has none of the recorded unique values. They can all be edited,
// so it asks the node's log whether the guest with that id was destroyed, where the login may see that.
func (m *Machine) isAnother(ctx context.Context, have *Guest, lastNode string, writing bool) bool {
	alike := m.layout.Traces(have).Weak == m.identity.Weak
	switch {
	case !alike && !m.layout.WeakTraceIsEditable:
		return true
	case alike && len(m.identity.Unique) == 0 && !writing:
		return false
	case have.Node != lastNode || m.Client.Require(ctx, "/nodes/"+have.Node, "Sys.Audit") != nil:
		// Without Sys.Audit, the log lacks other users' tasks.
		return !alike
	}
	// The guest that this one replaced may have been destroyed in the very second in which it was made.
	query := wire.Object{
		"vmid": m.ID, "typefilter": m.layout.taskType("destroy"), "since": m.identity.since + 1, "source": "all",
	}
	destroyed, err := m.Client.Tasks(ctx, have.Node, query)
	if err != nil {
		return true
	}
	return slices.ContainsFunc(destroyed, func(task engine.Task) bool { return task.Succeeded })
}

func (m *Machine) someoneElses() error {
	return fmt.Errorf("%w, and id %d now belongs to another guest. Forget it with `tofu state rm`; "+
		"then apply to make a new one, or import the other guest if it is to take its place", errAnothersID, m.ID)
}

// changesIdentity reports whether an edit may change the guest's traces.
func (d *Draft) changesIdentity() bool {
	before, after := d.Have.layout.Traces(d.Have), d.Have.layout.Traces(d.After())
	makesNIC := slices.ContainsFunc(d.Edits(), func(e *Edit) bool { return IsNIC(nil, e.Key) && e.Made != nil })
	return makesNIC || before.Weak != after.Weak || !slices.Equal(before.Unique, after.Unique)
}
