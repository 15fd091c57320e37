package engine

import (
	"errors"
	"slices"
	"strings"
)

// These errors identify particular refusals, for [errors.Is]. The engine sends no error codes, so each
// is recognized by the phrases in refusalPhrases.
var (
	// ErrAlreadyInUse means that another object has the name or the MAC address.
	ErrAlreadyInUse = errors.New("already in use")
	// ErrInvalidTimeZone means that the time zone does not exist for the VM's family of operating systems.
	ErrInvalidTimeZone = errors.New("invalid time zone")
	// ErrCannotHotPlug means that a running VM cannot get the requested memory or CPUs.
	ErrCannotHotPlug = errors.New("cannot hot-plug")
	// ErrVMNotDown means that the change is not possible while the VM is running.
	ErrVMNotDown = errors.New("the VM is not down")
	// ErrIncompatibleStorage means that the storage domain cannot hold a disk of this format and allocation.
	ErrIncompatibleStorage = errors.New("incompatible storage domain")
	// ErrManagementNetwork means that the change would take the management network from a host.
	ErrManagementNetwork = errors.New("management network")

	errNICChangeNeedsUnplug  = errors.New("the NIC must be unplugged for this change")
	errNICRemovalNeedsUnplug = errors.New("the NIC must be unplugged to be removed")
)

var refusalPhrases = []struct {
	err     error
	phrases []string
}{
	{ErrAlreadyInUse, []string{"already in use"}},
	{ErrInvalidTimeZone, []string{"invalid time zone"}},
	{ErrCannotHotPlug, []string{"not dividable", "not available on the host"}},
	{ErrVMNotDown, []string{"not down"}},
	{ErrIncompatibleStorage, []string{"incompatible with the storage domain type"}},
	{ErrManagementNetwork, []string{"management network"}},
	{errNICChangeNeedsUnplug, []string{"while the interface is plugged", "port mirroring"}},
	{errNICRemovalNeedsUnplug, []string{"plugged to a running VM"}},
}

// Is reports whether the fault is the particular refusal that target stands for.
func (f *Fault) Is(target error) bool {
	for _, refusal := range refusalPhrases {
		if errors.Is(refusal.err, target) {
			return slices.ContainsFunc(refusal.phrases, f.mentions)
		}
	}
	return false
}

// mentions reports whether the engine's message contains a phrase, ignoring case.
func (f *Fault) mentions(phrase string) bool {
	return strings.Contains(strings.ToLower(f.Reason+" "+f.Detail), strings.ToLower(phrase))
}
