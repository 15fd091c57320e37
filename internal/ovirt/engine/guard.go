package engine

import (
	"context"
	"net/http"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
)

// harmless is the kind of a request that is not destructive, such as a DELETE that only edits a
// setting of its parent.
const harmless effect.Kind = ""

// removalKinds lists the DELETE requests that do less than delete the object in their path.
var removalKinds = map[string]effect.Kind{
	"/affinitylabels/{}/hosts/{}":                     harmless,
	"/affinitylabels/{}/vms/{}":                       harmless,
	"/clusters/{}/affinitygroups/{}/hosts/{}":         harmless,
	"/clusters/{}/affinitygroups/{}/vms/{}":           harmless,
	"/datacenters/{}/quotas/{}/quotaclusterlimits/{}": harmless,
	"/datacenters/{}/quotas/{}/quotastoragelimits/{}": harmless,
	"/networks/{}/networklabels/{}":                   harmless,
	"/roles/{}/permits/{}":                            harmless,
	"/schedulingpolicies/{}/balances/{}":              harmless,
	"/schedulingpolicies/{}/filters/{}":               harmless,
	"/schedulingpolicies/{}/weights/{}":               harmless,
	"/vms/{}/affinitylabels/{}":                       harmless,
	"/vms/{}/graphicsconsoles/{}":                     harmless,
	"/vms/{}/hostdevices/{}":                          harmless,
	"/vms/{}/mediateddevices/{}":                      harmless,
	"/vms/{}/numanodes/{}":                            harmless,
	"/vms/{}/tags/{}":                                 harmless,
	"/vms/{}/watchdogs/{}":                            harmless,

	"/datacenters/{}/storagedomains/{}": effect.Detach,
	"/vms/{}/diskattachments/{}":        effect.Detach,
	"/vms/{}/nics/{}":                   effect.Detach,
}

// actionKinds lists the POST requests that are destructive.
var actionKinds = map[string]effect.Kind{
	"/datacenters/{}/storagedomains/{}/deactivate": effect.Stop,
	"/disks/{}/convert":                            effect.Overwrite,
	"/disks/{}/move":                               effect.Migrate,
	"/hosts/{}/deactivate":                         effect.Stop,
	"/hosts/{}/fence":                              effect.PowerOff,
	"/storagedomains/{}/disks/{}/move":             effect.Migrate,
	"/vms/{}/commitsnapshot":                       effect.Overwrite,
	"/vms/{}/migrate":                              effect.Migrate,
	"/vms/{}/previewsnapshot":                      effect.Overwrite,
	"/vms/{}/reboot":                               effect.Restart,
	"/vms/{}/reset":                                effect.PowerOff,
	"/vms/{}/shutdown":                             effect.Stop,
	"/vms/{}/snapshots/{}/restore":                 effect.Overwrite,
	"/vms/{}/start":                                effect.Start,
	"/vms/{}/stop":                                 effect.PowerOff,
	"/vms/{}/suspend":                              effect.Stop,
}

// guard refuses a destructive call that the plan did not announce.
func guard(ctx context.Context, call api.Call) error {
	kind := effectKind(call)
	if kind == harmless || len(call.Args) == 0 {
		return nil
	}
	id := call.Args[len(call.Args)-1]
	if kind == effect.Overwrite {
		id = call.Args[0] // Restoring a snapshot overwrites its VM.
	}
	return effect.Check(ctx, kind, id)
}

// effectKind returns what a call does to its object.
func effectKind(call api.Call) effect.Kind {
	route := rest.Route(call.Path)
	switch call.Method {
	case http.MethodPost:
		return actionKinds[route]
	case http.MethodDelete:
		kind, listed := removalKinds[route]
		alsoDeletes := call.Query.Has("detach_only") && call.Query.Get("detach_only") != "true"
		if !listed || (kind == effect.Detach && alsoDeletes) {
			return effect.Delete
		}
		return kind
	}
	return harmless
}
