package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestModelsReadTheEnginesJSON(t *testing.T) {
	t.Parallel()
	const answer = `{"data": {"onboot": 1, "acpi": "0", "cores": "4", "memory": 2048, "cpulimit": "1.5", "net0": "virtio=BC:24:11:00:00:01"}}`
	var config GetNodeQemuConfigAnswer
	if err := json.Unmarshal([]byte(answer), &config); err != nil {
		t.Fatal(err)
	}
	var body PutNodeQemuConfigBody
	typed, err := json.Marshal(config.Data)
	if err == nil {
		err = json.Unmarshal(typed, &body)
	}
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"acpi":false,"cores":4,"cpulimit":1.5,"memory":"2048","net0":"virtio=BC:24:11:00:00:01","onboot":true}`
	if got, err := json.Marshal(body); string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestSignatures(t *testing.T) {
	t.Parallel()
	if !SignatureOf("PostNodeQemuClone").Task || SignatureOf("PostNodeStorageContent").Task || SignatureOf("Unknown").ID != "" {
		t.Error("a clone answers a task, a new volume its id, and an unknown operation has no signature")
	}
	update := SignatureOf("PutNodeQemuConfig").Parameters
	find := func(members Members, name string) Member {
		member, _ := members.Find(name)
		return member
	}
	for _, c := range []struct{ got, want Member }{
		{find(update, "tags"), Member{Name: "tags", List: true}},
		{find(update, "onboot"), Member{Name: "onboot", Kind: Boolean}},
		{find(update, "vmid"), Member{}},
		{find(update, "net"), Member{}},
		{find(find(update, "net12").Keys, "virtio"), Member{Name: "virtio", Alias: "macaddr", KeyAlias: "model"}},
		{find(find(update, "efidisk0").Keys, "file"), Member{Name: "file", Required: true, DefaultKey: true}},
		{find(find(SignatureOf("GetNodeQemuConfig").Answer, "ipconfig0").Keys, "gw"), Member{Name: "gw"}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Error(diff)
		}
	}
}

// TestRecordedAnswers decodes each success in the *.jsonl files of $VIRTFORM_PROXMOX_RECORDINGS.
func TestRecordedAnswers(t *testing.T) {
	t.Parallel()
	dir := os.Getenv("VIRTFORM_PROXMOX_RECORDINGS")
	if dir == "" {
		t.Skip("VIRTFORM_PROXMOX_RECORDINGS is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	decoded := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var exchange struct {
				Method, Path string
				Status       int
				Body         json.RawMessage
			}
			if err := json.Unmarshal(line, &exchange); err != nil {
				t.Fatal(err)
			}
			if exchange.Status != http.StatusOK {
				continue
			}
			decoded++
			if err := json.Unmarshal(exchange.Body, NewAnswer(operationOf(exchange.Method, exchange.Path))); err != nil {
				t.Errorf("%s: %s %s: %v", filepath.Base(path), exchange.Method, exchange.Path, err)
			}
		}
	}
	if t.Logf("read %d answers", decoded); decoded == 0 {
		t.Errorf("%s holds no recordings", dir)
	}
}

// operationOf finds the longest template that starts the path: a volume's id may hold slashes.
func operationOf(method, path string) string {
	segments, id, longest := strings.Split(path, "/"), "", 0
	for _, op := range operations.Operations {
		template := strings.Split(op.Path, "/")
		matches := op.Method == method && len(template) > longest && len(template) <= len(segments)
		for i := 0; matches && i < len(template); i++ {
			matches = template[i] == segments[i] || strings.HasPrefix(template[i], "{")
		}
		if matches {
			id, longest = op.ID, len(template)
		}
	}
	return id
}
