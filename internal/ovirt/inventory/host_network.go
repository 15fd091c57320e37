package inventory

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// hostNetworkStore writes through the setupnetworks action. Only with that action does the engine undo
// a change that makes the host unreachable.
type hostNetworkStore struct {
	generic.Store
	client *engine.Client
}

// bondAttributes are reported only by the resources that declare them, because several networks may share a bond.
var bondAttributes = []string{"bond_slaves", "bond_options"}

func (s hostNetworkStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	attachment, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	if err := s.addDerivedFields(ctx, req, attachment); err != nil {
		return nil, err
	}
	for _, name := range bondAttributes {
		if req.Values.Null(name) && !req.Whole {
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

// addDerivedFields adds the attributes that the engine keeps in another form, or on the attachment's
// interface.
func (s hostNetworkStore) addDerivedFields(
	ctx context.Context, req *generic.Request, attachments ...wire.Object,
) error {
	list, err := engine.List(ctx, s.client, api.ListHostNics(req.Values.String("host_id")))
	nics := map[string]*api.HostNic{}
	for _, nic := range list {
		nics[nic.GetID()] = nic
	}
	for _, attachment := range attachments {
		nic := nics[attachment.String("host_nic.id")]
		attachment.Set("interface", nic.GetName())
		if bond := nic.GetBonding(); bond != nil {
			var slaves []string
			for _, slave := range bond.GetSlaves().GetHostNic() {
				slaves = append(slaves, nics[slave.GetID()].GetName())
			}
			attachment.Set("bond_slaves", slaves)
			attachment.Set("bond_options", rest.Encode(bond).Objects("options.option"))
		}
		readAssignments(attachment)
	}
	return err
}

func (s hostNetworkStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	attached := func(ctx context.Context) (wire.Object, error) { return s.Store.Read(ctx, req) }
	hostID := req.Values.String("host_id")
	err := s.client.WithLock(ctx, hostID, func() error {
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
	// The attachment exists. If this read fails, the next refresh still finds it by its network.
	attachment, err := attached(ctx)
	if err != nil {
		return wire.Object{}, err
	}
	return attachment, nil
}

// findOwnAttachment looks for the result of a create whose response was lost. An attachment only links
// a network to an interface, so it is someone else's if it has a different interface.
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
	return s.client.WithLock(ctx, req.Values.String("host_id"), func() error {
		action := attachAction(req)
		if req.Body.Has("interface") && req.Prior.Known("bond_slaves") {
			if err := s.dissolveBond(ctx, req, req.Current, action); err != nil {
				return err
			}
		}
		// The action is idempotent, so it can be sent again after a lost response.
		return s.setUpNetworks(ctx, req, action, func(context.Context) (wire.Object, error) { return nil, nil })
	})
}

func (s hostNetworkStore) Delete(ctx context.Context, req *generic.Request) error {
	return s.client.WithLock(ctx, req.Values.String("host_id"), func() error {
		attachment, err := s.Store.Read(ctx, req)
		if err != nil {
			return err
		}
		// The attachment is found by its network, so it may be one that someone created after the plan.
		if err := effect.Check(ctx, effect.Delete, attachment.String("id")); req.Values.Known("id") && err != nil {
			return err
		}
		removed := []api.NetworkAttachment{{ID: new(attachment.String("id"))}}
		action := &api.Action{RemovedNetworkAttachments: &api.NetworkAttachmentList{NetworkAttachment: removed}}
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
		// An error here would also keep the host itself from being destroyed.
		if errors.Is(err, engine.ErrManagementNetwork) {
			req.Diagnostics.AddWarning("The management network stays on host "+req.Values.String("host_id"),
				"A host cannot do without it, so it is only taken out of the state.")
			return nil
		}
		return err
	})
}

// derivedAttributes returns the attributes that are not fields of the engine's attachment.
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

// attachAction returns the action that creates or changes the attachment and its bond.
func attachAction(req *generic.Request) *api.Action {
	changes := engine.BodyOf(req)
	nic := wire.Object{"name": req.Values.String("interface")}
	attachment := changes.Clone()
	for _, name := range derivedAttributes() {
		attachment.Delete(name)
	}
	attachment.Merge(wire.Object{"network": engine.Ref(req.Values.String("network_id")), "host_nic": nic})
	if req.Current != nil {
		attachment.Set("id", req.Current.String("id"))
	}
	writeAssignments(attachment, req.Current, changes)
	modified := []api.NetworkAttachment{rest.Decode[api.NetworkAttachment](attachment)}
	action := &api.Action{ModifiedNetworkAttachments: &api.NetworkAttachmentList{NetworkAttachment: modified}}
	if req.Values.Known("bond_slaves") {
		action.ModifiedBonds = &api.HostNicList{HostNic: []api.HostNic{rest.Decode[api.HostNic](declaredBond(req))}}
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
		options, _ := req.Type.Fields.Get("bond_options").Encode(req.Values["bond_options"]) // A map always encodes.
		bond.Set("bonding.options.option", options)
	}
	return bond
}

// dissolveBond makes an action also remove the bond that an attachment is leaving, unless another
// network still uses the bond.
func (s hostNetworkStore) dissolveBond(
	ctx context.Context, req *generic.Request, leaving wire.Object, action *api.Action,
) error {
	all, err := s.List(ctx, req)
	nicID := leaving.String("host_nic.id")
	onNIC := slices.DeleteFunc(all, func(other wire.Object) bool { return other.String("host_nic.id") != nicID })
	if len(onNIC) == 1 && onNIC[0].Has("bond_slaves") {
		action.RemovedBonds = &api.HostNicList{HostNic: []api.HostNic{{ID: &nicID}}}
	}
	return err
}

// setUpNetworks sends an action, and asks the engine to undo it if the host becomes unreachable.
func (s hostNetworkStore) setUpNetworks(
	ctx context.Context, req *generic.Request, action *api.Action, findResult engine.LookupFunc,
) error {
	action.CheckConnectivity = new(true)
	action.CommitOnSuccess = new(true)
	if limit, err := time.ParseDuration(req.Values.String("connectivity_timeout")); err == nil {
		action.ConnectivityTimeout = new(max(int64(limit/time.Second), 1))
	}
	_, err := engine.Post(ctx, s.client, api.SetupNetworksHost(req.Values.String("host_id"), action), findResult)
	return err
}
