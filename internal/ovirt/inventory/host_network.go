package inventory

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// hostNetworkStore writes through the action setupnetworks, the only way that has
// the engine undo a change after which it cannot reach the host.
type hostNetworkStore struct {
	generic.Store
	client *engine.Client
}

func (s hostNetworkStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	attachment, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	if err := s.addDerivedFields(ctx, req, attachment); err != nil {
		return nil, err
	}
	// Several networks may share a bond, which belongs to those that declare it.
	for _, name := range []string{"bond_slaves", "bond_options"} {
		if req.Values.Null(name) {
			attachment.Delete(name)
		}
	}
	return attachment, nil
}

func (s hostNetworkStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	attachments, err := s.Store.List(ctx, req)
	if err != nil {
		return nil, err
	}
	return attachments, s.addDerivedFields(ctx, req, attachments...)
}

// addDerivedFields adds the attributes that attachments hold in another form, or that their interface holds.
func (s hostNetworkStore) addDerivedFields(ctx context.Context, req *generic.Request, attachments ...wire.Object) error {
	list, err := s.client.List(ctx, engine.Call{Op: "ListHostNics", Args: []string{req.Values.String("host_id")}})
	nics := map[string]wire.Object{}
	for _, nic := range list {
		nics[nic.String("id")] = nic
	}
	for _, attachment := range attachments {
		nic := nics[attachment.String("host_nic.id")]
		attachment.Set("interface", nic.String("name"))
		if nic.Has("bonding") {
			var slaves []string
			for _, slave := range nic.Objects("bonding.slaves.host_nic") {
				slaves = append(slaves, nics[slave.String("id")].String("name"))
			}
			attachment.Set("bond_slaves", slaves)
			attachment.Set("bond_options", nic.Objects("bonding.options.option"))
		}
		readAssignments(attachment)
	}
	return err
}

func (s hostNetworkStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	attached := func(ctx context.Context) (wire.Object, error) { return s.Store.Read(ctx, req) }
	hostID := req.Values.String("host_id")
	err := withLock(ctx, s.client, hostID, func() error {
		if _, err := attached(ctx); err == nil {
			return &generic.ExistsError{}
		} else if !errors.Is(err, engine.ErrNotFound) {
			return err
		}
		return s.setUpNetworks(ctx, req, attachAction(req), s.findOwnAttachment(req))
	})
	if err != nil {
		return nil, err
	}
	// The attachment exists, and is found by its network even if this reading fails.
	attachment, err := attached(ctx)
	if err != nil {
		return wire.Object{}, err
	}
	return attachment, nil
}

// findOwnAttachment looks for the result of a create whose response was lost. An attachment only
// links a network to an interface, so one that links it to another interface is someone else's.
func (s hostNetworkStore) findOwnAttachment(req *generic.Request) engine.LookupFunc {
	return func(ctx context.Context) (wire.Object, error) {
		attachment, err := s.Read(ctx, req)
		if err == nil && attachment.String("interface") != req.Values.String("interface") {
			return nil, &generic.ExistsError{AfterLostResponse: true}
		}
		return attachment, err
	}
}

func (s hostNetworkStore) Update(ctx context.Context, req *generic.Request) error {
	return withLock(ctx, s.client, req.Values.String("host_id"), func() error {
		action := attachAction(req)
		if req.Body.Has("interface") && req.Prior.Known("bond_slaves") {
			if err := s.dissolveBond(ctx, req, req.Current, action); err != nil {
				return err
			}
		}
		// The action states an outcome, so it may be sent again after a lost answer.
		return s.setUpNetworks(ctx, req, action, func(context.Context) (wire.Object, error) { return nil, nil })
	})
}

func (s hostNetworkStore) Delete(ctx context.Context, req *generic.Request) error {
	return withLock(ctx, s.client, req.Values.String("host_id"), func() error {
		attachment, err := s.Store.Read(ctx, req)
		if err != nil {
			return err
		}
		// The attachment is found by its network, so it may be one that someone made after the plan.
		if err := effect.Check(ctx, effect.Delete, attachment.String("id")); req.Values.Known("id") && err != nil {
			return err
		}
		action := wire.Object{}
		action.Set("removed_network_attachments.network_attachment", []wire.Object{engine.Ref(attachment.String("id"))})
		if req.Values.Known("bond_slaves") {
			if err := s.dissolveBond(ctx, req, attachment, action); err != nil {
				return err
			}
		}
		err = s.setUpNetworks(ctx, req, action, func(ctx context.Context) (wire.Object, error) {
			_, err := s.Store.Read(ctx, req)
			if errors.Is(err, engine.ErrNotFound) {
				return attachment, nil
			}
			return nil, err
		})
		// Failing would also keep the host itself from being destroyed.
		if engine.Says(err, "management network") {
			req.Diagnostics.AddWarning("The management network stays on host "+req.Values.String("host_id"), "A host cannot do without it, so it is only taken out of the state.")
			return nil
		}
		return err
	})
}

// derivedAttributes are those that are no members of an attachment.
func derivedAttributes() []string {
	names := []string{"interface", "bond_slaves", "bond_options"}
	for _, family := range ipFamilies {
		names = append(names, family.prefix+"boot_protocol")
		for _, field := range ipFields {
			names = append(names, family.prefix+field)
		}
	}
	return names
}

// attachAction is the action that makes or changes the attachment, and the bond below it.
func attachAction(req *generic.Request) wire.Object {
	changes, nic := engine.BodyOf(req), wire.Object{"name": req.Values.String("interface")}
	attachment := changes.Clone()
	for _, name := range derivedAttributes() {
		attachment.Delete(name)
	}
	attachment.Merge(wire.Object{"network": engine.Ref(req.Values.String("network_id")), "host_nic": nic})
	if req.Current != nil {
		attachment.Set("id", req.Current.String("id"))
	}
	writeAssignments(attachment, req.Current, changes)
	action := wire.Object{}
	action.Set("modified_network_attachments.network_attachment", []wire.Object{attachment})
	if req.Values.Known("bond_slaves") {
		action.Set("modified_bonds.host_nic", []wire.Object{declaredBond(req)})
	}
	return action
}

func declaredBond(req *generic.Request) wire.Object {
	var slaves []wire.Object
	for _, name := range req.Values.Strings("bond_slaves") {
		slaves = append(slaves, wire.Object{"name": name})
	}
	bond := wire.Object{"name": req.Values.String("interface")}
	bond.Set("bonding.slaves.host_nic", slaves)
	if req.Values.Known("bond_options") {
		options, _ := req.Type.Fields.Get("bond_options").Encode(req.Values["bond_options"]) // any map encodes
		bond.Set("bonding.options.option", options)
	}
	return bond
}

// dissolveBond adds to an action the removal of the bond that an attachment
// leaves, unless another network stays on it.
func (s hostNetworkStore) dissolveBond(ctx context.Context, req *generic.Request, leaving, action wire.Object) error {
	all, err := s.List(ctx, req)
	onNIC := slices.DeleteFunc(all, func(other wire.Object) bool { return other.String("host_nic.id") != leaving.String("host_nic.id") })
	if len(onNIC) == 1 && onNIC[0].Has("bond_slaves") {
		action.Set("removed_bonds.host_nic", []wire.Object{engine.Ref(leaving.String("host_nic.id"))})
	}
	return err
}

func (s hostNetworkStore) setUpNetworks(ctx context.Context, req *generic.Request, action wire.Object, findResult engine.LookupFunc) error {
	action.Set("check_connectivity", true)
	action.Set("commit_on_success", true)
	if limit, err := time.ParseDuration(req.Values.String("connectivity_timeout")); err == nil {
		action.Set("connectivity_timeout", max(int64(limit/time.Second), 1))
	}
	_, err := s.client.Post(ctx, engine.Call{Op: "SetupNetworksHost", Args: []string{req.Values.String("host_id")}, Body: action}, findResult)
	return err
}
