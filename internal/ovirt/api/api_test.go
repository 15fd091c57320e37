package api

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/wire"
	"github.com/virtform/virtform/spec"
)

func TestInvokeReachesEveryOperation(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Request", r.Method+" "+r.URL.Path)
	}))
	defer server.Close()
	client := NewClient(server.URL, server.Client())
	for _, op := range spec.Ovirt().Operations() {
		var args []string
		for _, p := range op.Parameters {
			if p.In == spec.InPath {
				args = append(args, "{"+p.Name+"}")
			}
		}
		found, _ := Find(op.Method, op.Path)
		resp, err := client.Invoke(t.Context(), found.ID, args, nil, nil)
		if err != nil {
			t.Fatalf("%s: %v", op.ID, err)
		}
		_ = resp.Body.Close()
		if got := resp.Header.Get("Request"); got != op.Method+" "+op.Path {
			t.Errorf("%s sent %s", op.ID, got)
		}
	}
}

func TestModelsReadTheEnginesJSON(t *testing.T) {
	t.Parallel()
	const answer = `{"vm": [{
		"memory": "17179869184", "stateless": "false", "delete_protected": true, "stop_time": 1700000000123,
		"status": "from_a_later_version", "vendors_member": {},
		"os": {"boot": {"devices": {"device": ["hd"]}}},
		"cluster": {"id": "c1"}, "nics": {}, "link": [],
		"statistics": {"statistic": [{"values": {"value": [{"datum": 0.5}]}}]}
	}]}`
	want := &VmList{Vm: []Vm{{
		Memory: new(wire.Int(16 << 30)), Stateless: new(wire.Bool(false)), DeleteProtected: new(wire.Bool(true)),
		StopTime: new(wire.Int(1700000000123)), Status: new(VmStatus("from_a_later_version")),
		Os:      &OperatingSystem{Boot: &Boot{Devices: &BootDeviceList{Device: []BootDevice{BootDeviceHd}}}},
		Cluster: &Cluster{Id: new(wire.String("c1"))}, Nics: &NicList{}, Link: []Link{},
		Statistics: &StatisticList{Statistic: []Statistic{{Values: &ValueList{Value: []Value{{Datum: new(wire.Float(0.5))}}}}}},
	}}}
	got := NewAnswer("ListVms")
	if err := json.Unmarshal([]byte(answer), got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// TestRecordedAnswers decodes each *.json in the subfolders of $VIRTFORM_OVIRT_RECORDINGS.
func TestRecordedAnswers(t *testing.T) {
	t.Parallel()
	dir := os.Getenv("VIRTFORM_OVIRT_RECORDINGS")
	if dir == "" {
		t.Skip("VIRTFORM_OVIRT_RECORDINGS is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	if len(paths) == 0 {
		t.Fatalf("%s holds no recordings", dir)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		answer, err := wire.Decode(data)
		if err == nil && !answer.Has("access_token") { // the login service is no part of the API
			err = json.Unmarshal(data, NewAnswer(operationOf(answer)))
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	t.Logf("read %d answers", len(paths))
}

// operationOf tells from an answer which operation gives one like it.
func operationOf(answer wire.Object) string {
	if answer.Has("product_info") {
		return "GetApi"
	}
	if _, path, ok := strings.Cut(answer.String("href"), "/api"); ok {
		segments := strings.Split(path, "/")
		for i := 2; i < len(segments); i += 2 {
			segments[i] = "{id}"
		}
		op, _ := Find(http.MethodGet, strings.Join(segments, "/"))
		return op.ID
	}
	for _, op := range spec.Ovirt().Operations() {
		if list := spec.Ovirt().Resolve(op.Answer()); list != nil && list.List != "" && len(answer) == 1 && answer.Has(list.List) {
			return op.ID
		}
	}
	return "StartVm"
}
