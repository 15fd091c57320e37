package engine

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/api"
)

// removalPrefix starts the id of every DELETE operation.
const removalPrefix = "Remove"

// harmless marks a DELETE that only edits a setting of its parent.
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

// kindsByOperation holds both lists by operation id.
var kindsByOperation = sync.OnceValue(func() map[string]effect.Kind {
	kinds := map[string]effect.Kind{}
	lists := map[string]map[string]effect.Kind{http.MethodDelete: removalKinds, http.MethodPost: actionKinds}
	for method, list := range lists {
		for path, kind := range list {
			op, _ := api.Find(method, path)
			kinds[op.ID] = kind
		}
	}
	return kinds
})

// guard refuses a destructive call that the plan did not announce.
func guard(ctx context.Context, call Call) error {
	kind, listed := kindsByOperation()[call.Op]
	if !listed && strings.HasPrefix(call.Op, removalPrefix) {
		kind = effect.Delete
	}
	if call.Op == opRemoveAttachment && call.Query.Has("detach_only") && call.Query.Get("detach_only") != "true" {
		kind = effect.Delete
	}
	if kind == harmless || len(call.Args) == 0 {
		return nil
	}
	id := call.Args[len(call.Args)-1]
	if kind == effect.Overwrite {
		id = call.Args[0] // Restoring a snapshot overwrites its VM.
	}
	return effect.Check(ctx, kind, id)
}
