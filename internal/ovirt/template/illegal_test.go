package template_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// makeIllegal has the engine report a version as illegal, which the simulator never does by itself.
func (r rig) makeIllegal(numbers ...int64) *server.Injection {
	fault := func(w http.ResponseWriter, request *http.Request, engine http.Handler) {
		request.Header.Del("Accept-Encoding")
		response := server.Call(engine, request)
		var body wire.Object
		if err := json.Unmarshal(response.Body.Bytes(), &body); err != nil {
			r.T.Error(err)
		}
		for _, template := range append(body.Objects("template"), body) {
			if template.String("status") == "ok" && slices.Contains(numbers, template.Int("version.version_number")) {
				template.Set("status", "illegal")
			}
		}
		maps.Copy(w.Header(), response.Header())
		w.WriteHeader(response.Status)
		_ = json.NewEncoder(w).Encode(body) // The simulator's response takes every write.
	}
	return r.engine.Inject(server.Rule{
		Method: http.MethodGet, Path: "/templates(/[^/]+)?$", Times: server.Always, Fault: fault,
	})
}

func TestAnIllegalVersionIsMadeAgain(t *testing.T) {
	r := newRig(t)
	expectLatest := func(number int64) {
		t.Helper()
		if got := r.engine.Get("/templates/" + r.latest()).Int("version.version_number"); got != number {
			t.Fatalf("the latest version is %d, want %d", got, number)
		}
	}
	r.Apply()
	failedCopy := r.makeIllegal(2)
	r.changeImage("v1", "v2")
	r.TryApply().ExpectError("illegal")
	r.Apply()
	expectLatest(3)

	// A version that was in use can become illegal too.
	failedCopy.Remove()
	r.makeIllegal(2, 3)
	r.Update()
	expectLatest(4)
	r.expectVersions("v1", "v2", "v2", "v2")
}
