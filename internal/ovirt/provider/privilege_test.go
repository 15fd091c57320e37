package provider_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestGuideLeastPrivilegeGrantsAreEnough(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	user := e.Write(http.MethodPost, "/users", wire.Object{"user_name": "developer@internal-authz"})
	objects := fields{
		"the cluster":         "/clusters/" + e.IDs.Cluster,
		"each template":       "/templates/" + e.IDs.Template,
		"each storage domain": "/storagedomains/" + e.IDs.DataDomain,
		"each vNIC profile":   "/vnicprofiles/" + e.IDs.ManagementProfile,
	}
	text := acctest.File(t, "docs", "templates", "ovirt", "guides", "least-privilege.md")
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| (.*?) \\|").FindAllStringSubmatch(text, -1) {
		grant := wire.Object{"role": wire.Object{"name": row[1]}, "user": engine.Ref(user.String("id"))}
		e.Send(http.MethodPost, objects[row[2]]+"/permissions", grant)
	}
	p := e.Provider()
	p.Env["OVIRT_USERNAME"] = "developer@internal"
	w := acctest.New(t, p)
	w.Converge(guide(t, "least-privilege").Block(`resource "ovirt_vm"`))
	status := e.Get("/vms/" + w.Attr("ovirt_vm.web", "id")).String("status")
	if status != "up" || w.Attr("ovirt_vm.web", "ip_address") == "" {
		t.Errorf("the VM is %s, or has no address", status)
	}
	w.Destroy()
}
