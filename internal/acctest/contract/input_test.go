package contract

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/generic"
)

var unusualInput = rows{
	"restart never holds beside an unknown provider argument": func(r *rig) {
		before := r.create()
		r.otherConfig = `resource "terraform_data" "limit" { input = 4 }` + "\n" + block(
			fmt.Sprintf("provider %q", r.Provider.Name),
			`restart = "never"`, "max_concurrent_requests = terraform_data.limit.output",
		)
		r.spec.Setting = 2
		if g := r.create(); g.Boots != before.Boots || !g.Running || g.Setting != 1 {
			r.t.Errorf("want it running with its old setting, and got %+v", g)
		}
		r.ExpectAttrs(r.address(), map[string]string{"pending_changes.#": "1"})
	},

	"a guest is planned and made while the engine's address is unknown": func(r *rig) {
		argument := "endpoint"
		variable := "PROXMOX_VE_ENDPOINT"
		if r.Provider.Name == "ovirt" {
			argument = "url"
			variable = "OVIRT_URL"
		}
		r.otherConfig = fmt.Sprintf("resource \"terraform_data\" \"address\" { input = %q }\n", r.Provider.Env[variable]) +
			block(fmt.Sprintf("provider %q", r.Provider.Name), argument+" = terraform_data.address.output")
		delete(r.Provider.Env, variable)
		r.create()
		r.expectConverged()
	},

	"private state that is garbage":   survivesPrivateState("\x00garbage"),
	"private state that is no object": survivesPrivateState(ourPrivateState(`["garbage"]`)),
	"private state with the wrong types": survivesPrivateState(ourPrivateState(
		`{"version": 2, "owed": 7, "driver": []}`)),
	"a driver's state with the wrong types": survivesPrivateState(ourPrivateState(
		`{"version": 2, "driver": {"seen": 3, "disks": "none", "origin": [], "declared": 1}}`)),
	"private state that is empty":        survivesPrivateState(ourPrivateState(`{}`)),
	"private state from a later release": survivesPrivateState(ourPrivateState(`{"version": 999, "owed": "start"}`)),
}

// ourPrivateState returns a value under the provider's key, in the framework's encoding.
func ourPrivateState(value string) string {
	data, _ := json.Marshal(map[string][]byte{generic.PrivateKey: []byte(value)}) // A map of bytes always encodes.
	return string(data)
}

var privateField = regexp.MustCompile(`"private": ?"[^"]*"`)

// survivesPrivateState overwrites a guest's private state. An apply and a destroy must then each
// work, or fail with a message that names the cause. Only the destroy may change the engine.
func survivesPrivateState(private string) func(*rig) {
	return func(r *rig) {
		foreign := r.addForeignDisk()
		r.create()
		state := r.ReadFile(acctest.StateFile)
		if !privateField.MatchString(state) {
			r.t.Fatal("the guest has no private state")
		}
		field := fmt.Sprintf(`"private":%q`, base64.StdEncoding.EncodeToString([]byte(private)))
		r.WriteFile(acctest.StateFile, privateField.ReplaceAllLiteralString(state, field))
		worked := func(result *acctest.Result) bool {
			if result.Err != nil && !strings.Contains(strings.ToLower(diagnosticsOf(result)), "private state") {
				r.t.Errorf("the error does not name the cause: %s", diagnosticsOf(result))
			}
			return result.Err == nil
		}

		start := len(r.engine.Events.All())
		if worked(r.TryApply()) {
			r.expectConverged()
		}
		if events := r.engine.Events.All()[start:]; len(events) > 0 {
			r.t.Errorf("the engine did %v", events)
		}
		if worked(r.TryApply("-destroy")) {
			r.expectNoGuest()
		}
		r.expectKept(foreign)
	}
}
