package engine

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// guestPrefix matches the part of a path that names a VM or a container.
var guestPrefix = regexp.MustCompile(`^/nodes/\{\}/(qemu|lxc)/\{\}`)

// guestActions lists the destructive POST requests below a guest's path. Configuration edits and disk moves
// are not listed, because only their callers know which volume a slot holds. Those callers use [effect.Check]
// themselves.
var guestActions = map[string]effect.Kind{
	"/migrate":              effect.Migrate,
	"/remote_migrate":       effect.Migrate,
	"/snapshot/{}/rollback": effect.Overwrite,
	"/status/reboot":        effect.Restart,
	"/status/reset":         effect.PowerOff,
	"/status/resume":        effect.Start,
	"/status/shutdown":      effect.Stop,
	"/status/start":         effect.Start,
	"/status/stop":          effect.PowerOff,
	"/status/suspend":       effect.Stop,
	"/template":             effect.Overwrite,
}

// settingRemovals matches the DELETE requests that only edit a setting, or end our own task or lock.
var settingRemovals = regexp.MustCompile(strings.Join([]string{
	`/firewall/rules/\{\}$`,
	`/firewall/(groups|ipset)/\{\}/\{\}$`,
	`^/nodes/\{\}/certificates/`,
	`^/nodes/\{\}/tasks/\{\}$`,
	`^/cluster/sdn/lock$`,
}, "|"))

// guard refuses a destructive request that the plan did not announce.
func guard(ctx context.Context, method string, path Path, params wire.Object) error {
	for _, needed := range effectsOf(method, path, params) {
		if err := effect.Check(ctx, needed.Kind, needed.ID); err != nil {
			return err
		}
	}
	return nil
}

// effectsOf returns the destructive effects of a request. Most requests have none.
func effectsOf(method string, path Path, params wire.Object) effect.List {
	template := rest.Route(path.Template)
	if method == http.MethodDelete && !settingRemovals.MatchString(template) {
		return effect.List{{Kind: effect.Delete, ID: deletedID(template, path, params)}}
	}
	if method == http.MethodPost && template == "/nodes/{}/vzdump" {
		return backupEffects(params)
	}
	action := guestPrefix.ReplaceAllString(template, "")
	kind, destructive := guestActions[action]
	if !destructive || action == template || len(path.Args) < 2 {
		return nil
	}
	guestID := path.Args[1]
	effects := effect.List{{Kind: kind, ID: guestID}}
	if kind == effect.Stop && params.Bool("forceStop") {
		effects = append(effects, effect.Effect{Kind: effect.PowerOff, ID: guestID})
	}
	if kind == effect.Migrate && params.Bool("restart") {
		effects = append(effects, effect.Effect{Kind: effect.Restart, ID: guestID})
	}
	return effects
}

// deletedID returns the id by which a plan names the object that a DELETE request removes.
func deletedID(template string, path Path, params wire.Object) string {
	switch {
	case params.Has("poolid"):
		return params.String("poolid")
	case !strings.HasSuffix(template, "{}") || len(path.Args) == 0:
		return path.String()
	case strings.HasSuffix(template, "/snapshot/{}"):
		return strings.Join(path.Args[1:], "/")
	}
	return path.Args[len(path.Args)-1]
}
