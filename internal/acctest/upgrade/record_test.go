package upgrade

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// recordingTaskTime keeps two objects from being made in the same second, so that a recorded time
// belongs to only one object.
const recordingTaskTime = 1100 * time.Millisecond

func TestRecordFixtures(t *testing.T) {
	executable := os.Getenv("VIRTFORM_RECORD_FROM")
	release := os.Getenv("VIRTFORM_RECORD_RELEASE")
	if executable == "" || release == "" {
		t.Skip(`"make fixtures" runs this`)
	}
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			engineName, _, _ := strings.Cut(name, "-")
			e := newEngine(t, engineName, recordingTaskTime)
			provider := e.provider
			// An earlier release may not declare its effects, so its applies are not audited.
			provider.Executable = executable
			provider.Simulator = nil
			r := &recording{Workspace: acctest.New(t, provider), engine: e}
			e.Inject(server.Rule{Times: server.Always, Fault: r.record})

			f := fixture{Engine: engineName, expectation: s.expectation, Start: time.Now().Unix()}
			s.run(r)
			f.End = time.Now().Unix()
			r.save(filepath.Join("testdata", release, name), f)
		})
	}
}

// recording runs a scenario with a release's executable, and keeps the requests.
type recording struct {
	*acctest.Workspace
	engine *engine

	mu       sync.Mutex
	requests []request
}

// notReplayable matches logins, and the paths whose responses depend on the moment.
var notReplayable = regexp.MustCompile(`/(sso|access/ticket|tasks|jobs|events|agent|status/current)\b`)

func (r *recording) record(w http.ResponseWriter, req *http.Request, engine http.Handler) {
	body, err := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	req.Header.Del("Accept-Encoding")
	engine.ServeHTTP(w, req)
	response := w.(*server.Response)
	if err != nil || response.Status >= http.StatusBadRequest || notReplayable.MatchString(req.URL.Path) {
		return
	}
	recorded := request{Method: req.Method, URI: req.URL.RequestURI(), Chosen: chosenValues(response.Body.Bytes())}
	recorded.Header = req.Header.Clone()
	maps.DeleteFunc(recorded.Header, func(name string, _ []string) bool {
		return !slices.Contains([]string{"Accept", "Content-Type", "All-Content"}, name)
	})
	if strings.HasPrefix(req.Header.Get("Content-Type"), "multipart/") {
		recorded.Upload = body
	} else {
		// Colons stay as they are, so that a MAC address in a form can be found.
		recorded.Body = strings.ReplaceAll(string(body), url.QueryEscape(":"), ":")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests = append(r.requests, recorded)
}

// byHand makes an administrator's request with a JSON body, and returns the response.
func (r *recording) byHand(method, path, body string) wire.Object {
	r.T.Helper()
	header := http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}}
	response, err := wire.Decode(r.engine.send(method, r.engine.apiRoot+path, header, []byte(body)))
	must(r.engine.t, err)
	return response
}

func (r *recording) apply(config string) {
	r.T.Helper()
	r.Configure(config).Apply("-parallelism=1")
}

// applyRefusing applies while the engine refuses some requests, and expects that to fail.
func (r *recording) applyRefusing(path, config string) {
	r.T.Helper()
	refusal := r.engine.Inject(server.Rule{
		Method: http.MethodPost, Path: path, Times: server.Always,
		Fault: server.ProxyPage(http.StatusInternalServerError),
	})
	defer refusal.Remove()
	r.Configure(config).TryApply("-parallelism=1").ExpectError()
}

func (r *recording) save(dir string, f fixture) {
	t := r.engine.t
	t.Helper()
	r.Run("fmt")
	config := r.ReadFile(configFile)
	state := r.ReadFile(acctest.StateFile)
	used := config
	editState(t, state, func(text string) string {
		used += text
		return text
	})
	f.Requests = neededRequests(r.requests, used)
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	must(t, encoder.Encode(f))
	must(t, os.MkdirAll(dir, 0o750))
	files := map[string]string{configFile: config, acctest.StateFile: state, fixtureFile: data.String()}
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
}

// neededRequests returns the writes, and the reads that first showed a chosen value that is used later.
func neededRequests(all []request, used string) []request {
	for _, r := range all {
		used += " " + r.URI + " " + r.Body
	}
	used = strings.ToLower(used)

	var needed []request
	seen := map[string]bool{}
	for _, r := range all {
		// A value in the request itself was chosen by the client, or came from an earlier response.
		for _, value := range chosenValue.FindAllString(r.URI+" "+r.Body, -1) {
			seen[strings.ToLower(value)] = true
		}
		for _, place := range slices.Sorted(maps.Keys(r.Chosen)) {
			value := strings.ToLower(r.Chosen[place])
			if seen[value] || !strings.Contains(used, value) {
				delete(r.Chosen, place)
			}
			seen[value] = true
		}
		if r.Method != http.MethodGet || len(r.Chosen) > 0 {
			needed = append(needed, r)
		}
	}
	return needed
}
