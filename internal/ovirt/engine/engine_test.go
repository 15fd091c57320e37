package engine

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

func decodeText(t *testing.T, status int, body string) (wire.Object, error) {
	return decode(&http.Response{
		StatusCode: status,
		Body:       io.NopCloser(strings.NewReader(body)),
		Request:    httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/ovirt-engine/api/vms/1", nil),
	})
}

func fault(detail string) string { return `{"reason":"Operation Failed","detail":"[` + detail + `]"}` }

func failedAction(detail string) string { return `{"status":"failed","fault":` + fault(detail) + `}` }

func TestParticularRefusalsAreRecognized(t *testing.T) {
	_, err := decodeText(t, http.StatusConflict, fault("Cannot add VM. The VM name is Already In Use."))
	if !errors.Is(err, ErrAlreadyInUse) || errors.Is(err, ErrVMNotDown) {
		t.Errorf("%v should match ErrAlreadyInUse and no other refusal", err)
	}
}

func TestFaultsAreClassified(t *testing.T) {
	for _, tc := range []struct {
		status  int
		body    string
		kind    error
		message string
	}{
		{404, "", ErrNotFound, "no such object"},
		{404, "<html>Not Found</html>", nil, "a proxy"},
		{404, "404 page not found", nil, "a proxy"},
		{404, fault("Entity not found: GetSnapshotBySnapshotId: snapshot id=1"), ErrNotFound, "Entity not found"},
		{404, fault("Entity not found: 00000000-0000-0000-0000-000000000002"), nil, "Entity not found"},
		{400, fault("Cannot edit VM. Cluster Default is being updated."), ErrLocked, "being updated"},
		{409, fault("Cannot deactivate Storage while there are running tasks on this Storage."), ErrLocked, "tasks"},
		{409, fault("Cannot switch Host to Maintenance mode. Host is contending for SPM"), ErrLocked, "contending"},
		{409, fault("Cannot edit Network. The network is currently in use. Please wait"), ErrLocked, "in use"},
		{409, fault("Cannot run VM. The VM is during a checkpoint removal operation."), ErrLocked, "checkpoint"},
		{409, fault("Cannot run VM. Disk data is being converted."), ErrLocked, "converted"},
		{200, "<html>Please sign in</html>", nil, "a proxy"},
		{200, "", nil, "a proxy"},
		{403, fault("User is not authorized to perform this action."), ErrForbidden, "not authorized"},
		{403, "<html>Forbidden</html>", nil, "a proxy"},
		{400, fault("Query execution failed due to insufficient permissions."), ErrForbidden, "permissions"},
		{400, "No such user: eve", nil, "No such user"},
		{409, fault("Cannot edit VM. Related operation is currently in progress."), ErrLocked, "Cannot edit VM."},
		{409, failedAction("The following disks are locked: a."), ErrLocked, "disks are locked"},
		{409, fault("Cannot add VM. The VM name is already in use."), nil, "already in use"},
		{409, fault("Cannot create Template. VM is locked or still running."), nil, "still running"},
		{409, fault("Cannot attach Virtual Disk because the VM is in Powering Up status."), ErrVMStatus, "Powering Up"},
		{200, failedAction("The task failed."), nil, "The task failed."},
	} {
		_, err := decodeText(t, tc.status, tc.body)
		kind := errors.Unwrap(err)
		if err == nil || !errors.Is(kind, tc.kind) || !strings.Contains(err.Error(), tc.message) {
			t.Errorf("%d %s: got %v of kind %v, want %q of kind %v", tc.status, tc.body, err, kind, tc.message, tc.kind)
		}
	}
}

// The recordings are not ours to publish, so the test needs to be told where they are.
func TestRecordedResponsesDecode(t *testing.T) {
	dir := os.Getenv("VIRTFORM_OVIRT_RECORDINGS")
	if dir == "" {
		t.Skip("VIRTFORM_OVIRT_RECORDINGS names no folder")
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	if len(paths) == 0 {
		t.Fatalf("%s holds no recording", dir)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		doc, err := decodeText(t, http.StatusOK, string(data))
		var refusal *Fault
		isFault := errors.As(err, &refusal) && refusal.mentions("Operation Failed")
		if len(doc) == 0 && !isFault {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestParseURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://e.test/ovirt-engine/api":       "https://e.test/ovirt-engine",
		"https://e.test/ovirt-engine/api/v4/\n": "https://e.test/ovirt-engine",
		"https://e.test:8443":                   "https://e.test:8443/ovirt-engine",
		"https://e.test/lab/ovirt-engine/":      "https://e.test/lab/ovirt-engine",
		"e.test/ovirt-engine/api":               "is not a URL",
		"https://e.test/ovirt-engine/webadmin":  "has the path",
		"https://admin:planted@e.test":          "holds a login",
	} {
		root, err := ParseURL(address)
		var ok bool
		if err == nil {
			ok = root.String() == want
		} else {
			ok = strings.Contains(err.Error(), want) && !strings.Contains(err.Error(), "planted")
		}
		if !ok {
			t.Errorf("%q: got %v, %v; want %s", address, root, err, want)
		}
	}
}

func TestSearchTermsHoldNoSyntax(t *testing.T) {
	for name, want := range map[string]string{
		"web-1.a_b":        "name=web-1.a_b",
		`it's "x" or y=1;`: "name=it*s*x*or*y*1*",
		"größe":            "name=gr*e",
	} {
		if got := searchTerm("name", name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestEachKindOfFieldHasItsOwnEmptyValue(t *testing.T) {
	got := BodyOf(&generic.Request{Body: wire.Object{"name": "web"}, Cleared: attr.Fields{
		{Wire: "description"}, {Wire: "time_zone.name"}, {Wire: "qos.id"}, {Wire: "vlan.id", Kind: attr.Integer},
		{Wire: "usages.usage", Repeated: true}, {Wire: "mtu", Kind: attr.Integer},
	}})
	want, _ := wire.Decode([]byte(`{"name":"web","description":"","time_zone":{"name":""},
		"qos":{},"vlan":{},"usages":{},"mtu":0}`))
	if !wire.Of(got).Equal(wire.Of(want)) {
		t.Errorf("got %v, want %v", got, want)
	}
}
