// Package effect describes what a plan will delete, detach, overwrite, stop or start.
// The plan stores its effects in an attribute, where a pipeline can read them, and
// during apply a guard checks each destructive request against them.
package effect

import "slices"

// Kind says what happens to an object. It is also the effect's name in a plan.
type Kind string

const (
	// DeleteData deletes a disk, a volume or anything else that holds users' data.
	DeleteData Kind = "delete_data"
	// Delete deletes an object that holds no data of its own. Deleting a guest includes stopping it.
	Delete Kind = "delete"
	// Detach takes a disk or a NIC off a guest. A disk keeps its data.
	Detach Kind = "detach"
	// Overwrite replaces an object's content, or turns it into something else for good.
	Overwrite Kind = "overwrite"
	// Migrate moves a guest or a disk to another node or storage, with its data.
	Migrate Kind = "migrate"
	// Rebuild gives a guest a new boot disk. The old disk's deletion and the restart are effects of their own.
	Rebuild Kind = "rebuild"
	// Rollback stops a guest that does not come back, by force if need be, undoes its change and starts it.
	Rollback Kind = "rollback"
	// Restart shuts a guest down and starts it again.
	Restart Kind = "restart"
	// Stop shuts a guest down, or takes a host or a storage out of service.
	Stop Kind = "stop"
	// PowerOff cuts a guest's power.
	PowerOff Kind = "power_off"
	// Start starts or resumes a guest.
	Start Kind = "start"
)

// Kinds lists every kind.
var Kinds = []Kind{DeleteData, Delete, Detach, Overwrite, Migrate, Rebuild, Rollback, Restart, Stop, PowerOff, Start}

// implied lists the requests that a planned kind also permits on the same object.
var implied = map[Kind][]Kind{
	DeleteData: {Delete, Detach},
	Delete:     {Detach, Stop, PowerOff},
	Restart:    {Stop, Start},
	Rollback:   {Stop, PowerOff, Start},
}

// Effect is one thing that an apply does to one object.
type Effect struct {
	Kind Kind
	// ID is the engine's id of the object. On oVirt it is a UUID. On Proxmox VE it is a guest's
	// number ("100"), a volume id ("local-lvm:vm-100-disk-0"), or a guest's slot ("100/net1").
	ID string
	// Name describes the object to a person, as in `disk "data"`.
	Name string
	// Size is a disk's size in bytes, or 0.
	Size int64
	// Reason says why it happens, such as the attributes that need a restart.
	Reason string
	// Possible is true when a value that is unknown in the plan decides whether it happens.
	// The ID may then be empty, which stands for any object.
	Possible bool
}

// Permits reports whether the effect covers a request of this kind on the object with this id.
func (e Effect) Permits(kind Kind, id string) bool {
	sameObject := e.ID == id || e.Possible && e.ID == ""
	return sameObject && (e.Kind == kind || slices.Contains(implied[e.Kind], kind))
}

// List holds the effects of one resource's plan.
type List []Effect

// Permits reports whether any of the effects covers a request.
func (l List) Permits(kind Kind, id string) bool {
	return slices.ContainsFunc(l, func(e Effect) bool { return e.Permits(kind, id) })
}

// OfKind returns the effects of one kind.
func (l List) OfKind(kind Kind) List {
	return slices.DeleteFunc(slices.Clone(l), func(e Effect) bool { return e.Kind != kind })
}
