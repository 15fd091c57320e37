package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// identityAttribute holds the identity. It is an attribute, since a tainted snapshot has no private state.
const identityAttribute = "snapshot_identity"

// identity tells a snapshot from a later one with its name. The zero value, as after an import, matches any.
type identity struct {
	// token is set until the snapshot has been seen. From then on taken, the cluster's time for it, decides.
	token, taken string
	// guest is the identity of its guest.
	guest string
}

func recordedIdentity(values tfvalue.Object) identity {
	fields, _ := url.ParseQuery(values.String(identityAttribute)) // What does not parse is not known.
	return identity{token: fields.Get("token"), taken: fields.Get("taken"), guest: fields.Get("guest")}
}

func (i identity) String() string {
	if i.taken == "" {
		return url.Values{"token": {i.token}, "guest": {i.guest}}.Encode()
	}
	return url.Values{"taken": {i.taken}, "guest": {i.guest}}.Encode()
}

func takenAt(snapshot engine.Snapshot) string { return strconv.FormatInt(snapshot.Time.Unix(), 10) }

func (i identity) matches(snapshot engine.Snapshot) bool {
	if i.taken != "" {
		return i.taken == takenAt(snapshot)
	}
	return strings.HasSuffix(snapshot.Description, i.token)
}

// store finds the guest by its id for each call, so it follows a guest that has moved.
type store struct{ client *engine.Client }

func document(m *driver.Machine, snapshot engine.Snapshot) wire.Object {
	return wire.Object{
		"vm_id": m.ID, "name": snapshot.Name, "description": withoutToken(snapshot.Description),
		"parent": snapshot.Parent, "created_at": snapshot.Time.Unix(), "include_memory": snapshot.Memory,
		"actual_node_name": m.Node,
	}
}

// find returns the request's own snapshot, or [generic.ErrNotFound].
func (s store) find(ctx context.Context, req *generic.Request) (*driver.Machine, engine.Snapshot, error) {
	m, err := Guests.Find(ctx, s.client, req.Values)
	if err != nil {
		return nil, engine.Snapshot{}, asNotFound(err)
	}
	snapshots, err := List(ctx, m)
	if err != nil {
		return nil, engine.Snapshot{}, asNotFound(err)
	}
	name, own := req.Values.String("name"), recordedIdentity(req.Values)
	i := slices.IndexFunc(snapshots, func(s engine.Snapshot) bool { return s.Name == name })
	switch {
	case i >= 0 && own.matches(snapshots[i]):
		return m, snapshots[i], nil
	case own.guest != "" && m.IsAnotherGuest(ctx, own.guest):
		req.Diagnostics.AddWarning(fmt.Sprintf("The guest of snapshot %q was deleted, and its id reused", name),
			fmt.Sprintf("The snapshot went with it. A plan that creates it again takes a snapshot of %s, which has "+
				"that id now. Make sure that this is the guest that vm_id means.", m.Name))
	case i >= 0:
		req.Diagnostics.AddWarning(fmt.Sprintf("Snapshot %q of %s is someone else's", name, m.Name),
			"The one that this resource took was deleted, and another was taken with its name. That one is left alone.")
	}
	return nil, engine.Snapshot{}, generic.ErrNotFound
}

func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	m, snapshot, err := s.find(ctx, req)
	if err != nil {
		return nil, err
	}
	own := recordedIdentity(req.Values)
	own.taken = takenAt(snapshot)
	if own.guest == "" {
		if _, err := m.Inspect(ctx); err != nil {
			return nil, asNotFound(err)
		}
		own.guest = m.Identity()
	}
	doc := document(m, snapshot)
	doc[identityAttribute] = own.String()
	// A guest's move is no drift of its snapshot.
	doc["node_name"] = cmp.Or(req.Values.String("node_name"), m.Node)
	return doc, nil
}

func (s store) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	ctx = generic.WithWarnings(ctx, req.Diagnostics)
	m, err := Guests.Find(ctx, s.client, req.Values)
	if err == nil {
		_, err = m.Inspect(ctx)
	}
	if err != nil {
		return nil, err
	}
	own := identity{token: NewToken(), guest: m.Identity()}
	req.Values[identityAttribute] = tfvalue.String(own.String())
	wanted := engine.Snapshot{Name: req.Values.String("name"), Description: req.Values.String("description")}
	switch err := Take(ctx, m, wanted, own.token); {
	case errors.Is(err, engine.ErrExists):
		return nil, &generic.ExistsError{ImportID: engine.SnapshotID(m.ID, wanted.Name), Cause: err}
	case wasRefused(err):
		return nil, err
	case err != nil:
		return wire.Object{}, err // It may exist, and the token lets the next refresh tell.
	}
	_, taken, err := s.find(ctx, req)
	if err != nil {
		return wire.Object{}, err
	}
	own.taken = takenAt(taken)
	req.Values[identityAttribute] = tfvalue.String(own.String())
	// The time has whole seconds, so it proves something only once no other snapshot can get the same.
	_ = wait.Sleep(ctx, min(time.Until(taken.Time.Add(time.Second)), time.Second)) // The next call reports Ctrl-C.
	return wire.Object{}, RemoveToken(ctx, m, wanted)
}

func (s store) Update(ctx context.Context, req *generic.Request) error {
	m, snapshot, err := s.find(ctx, req)
	if err != nil {
		return err
	}
	return describe(ctx, m, snapshot.Name, req.Values.String("description"))
}

func (s store) Delete(ctx context.Context, req *generic.Request) error {
	ctx = generic.WithWarnings(ctx, req.Diagnostics)
	m, snapshot, err := s.find(ctx, req)
	if err != nil {
		return err
	}
	return asNotFound(m.OnItsNode(ctx, func(g engine.Guest) error {
		return s.client.DeleteSnapshot(ctx, g, snapshot.Name)
	}))
}

func (s store) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	pattern, err := regexp.Compile(req.Values.String("name_regex"))
	if err = cmp.Or(err, driver.CheckNodeName(ctx, s.client, req.Values)); err != nil {
		return nil, err
	}
	m, err := Guests.Find(ctx, s.client, req.Values)
	if err != nil {
		return nil, err
	}
	snapshots, err := List(ctx, m)
	var docs []wire.Object
	for _, snapshot := range snapshots {
		if !snapshot.Unfinished && pattern.MatchString(snapshot.Name) {
			docs = append(docs, document(m, snapshot))
		}
	}
	return docs, err
}
