package upgrade

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
)

const (
	fixtureFile = "fixture.json"
	configFile  = "main.tf"
)

// expectation is what must happen to a fixture after the upgrade.
type expectation struct {
	// Plan is "restart" for an owed restart, "replace" for a tainted guest, and empty otherwise.
	Plan string `json:"plan,omitempty"`
	// Kept names the disks and files that a destroy must leave. It must delete all others.
	Kept []string `json:"kept,omitempty"`
}

// fixture is the content of a fixture's JSON file.
type fixture struct {
	Engine string `json:"engine"`
	expectation
	// Start and End are the times of the recording, in seconds since 1970.
	Start    int64     `json:"start"`
	End      int64     `json:"end"`
	Requests []request `json:"requests"`
}

// request is a write, or a read whose response first showed a value that the engine chose.
type request struct {
	Method string      `json:"method"`
	URI    string      `json:"uri"`
	Header http.Header `json:"header,omitempty"`
	// Body is for text, and Upload for a file.
	Body   string `json:"body,omitempty"`
	Upload []byte `json:"upload,omitempty"`
	// Chosen holds the values that the engine chose, by their place in the response.
	Chosen map[string]string `json:"chosen,omitempty"`
}

// chosenValue matches what may differ between two runs of a simulator: a UUID, a MAC address, the
// digest of a configuration, and a time in seconds or milliseconds.
var chosenValue = regexp.MustCompile(
	`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}` +
		`|\b([0-9a-f]{2}:){5}[0-9a-f]{2}\b` +
		`|\b[0-9a-f]{40}\b` +
		`|\b\d{10}(\d{3})?\b`,
)

// chosenValues returns the matches of chosenValue in a JSON response, by their place in it.
func chosenValues(response []byte) map[string]string {
	found := map[string]string{}
	var visit func(place string, value any)
	visit = func(place string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, field := range value {
				if name != "href" && name != "link" && name != "actions" {
					visit(place+"/"+name, field)
				}
			}
		case []any:
			for i, item := range value {
				// Proxmox VE lists a guest's pending configuration as rows with a key.
				row, _ := item.(map[string]any)
				key, keyed := row["key"].(string)
				if !keyed {
					key = strconv.Itoa(i)
				}
				visit(place+"/"+key, item)
			}
		default:
			for i, match := range chosenValue.FindAllString(fmt.Sprint(value), -1) {
				found[fmt.Sprintf("%s#%d", place, i)] = match
			}
		}
	}
	decoder := json.NewDecoder(strings.NewReader(string(response)))
	decoder.UseNumber()
	var document any
	if decoder.Decode(&document) == nil {
		visit("", document)
	}
	return found
}

var (
	privateField = regexp.MustCompile(`("private": ?")([^"]+)`)
	quotedValue  = regexp.MustCompile(`(: ?")([^"]+)`)
)

// editState edits the text of a state, and that of the private states in it. Each of those is
// base64 of a JSON object whose values are base64 again.
func editState(t *testing.T, state string, edit func(string) string) string {
	t.Helper()
	inBase64 := func(pattern *regexp.Regexp, text string, edit func(string) string) string {
		return pattern.ReplaceAllStringFunc(text, func(match string) string {
			parts := pattern.FindStringSubmatch(match)
			decoded, err := base64.StdEncoding.DecodeString(parts[2])
			must(t, err)
			return parts[1] + base64.StdEncoding.EncodeToString([]byte(edit(string(decoded))))
		})
	}
	return inBase64(privateField, edit(state), func(private string) string {
		return inBase64(quotedValue, private, edit)
	})
}

// restore rebuilds a fixture's engine, and returns a workspace with its configuration and state.
func restore(t *testing.T, dir string) (fixture, *engine, *acctest.Workspace) {
	t.Helper()
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		return string(data)
	}
	var f fixture
	must(t, json.Unmarshal([]byte(read(fixtureFile)), &f))
	e := newEngine(t, f.Engine, time.Millisecond)

	current := map[string]string{}
	translate := func(text string) string {
		return chosenValue.ReplaceAllStringFunc(text, func(recorded string) string {
			if value, ok := current[recorded]; ok {
				return value
			}
			// A time that the provider read from its own clock must not lie before the replay.
			if seconds, _ := strconv.ParseInt(recorded, 10, 64); f.Start <= seconds && seconds <= f.End {
				return strconv.FormatInt(time.Now().Unix(), 10)
			}
			return recorded
		})
	}
	for _, r := range f.Requests {
		body := append([]byte(translate(r.Body)), r.Upload...)
		chosen := chosenValues(e.send(r.Method, translate(r.URI), r.Header, body))
		for place, recorded := range r.Chosen {
			if chosen[place] == "" {
				t.Fatalf("the response to %s %s no longer has %s; record the fixture again", r.Method, r.URI, place)
			}
			current[strings.ToLower(recorded)] = strings.ToLower(chosen[place])
			current[recorded] = chosen[place]
		}
	}
	e.ResetRequests()

	w := acctest.New(t, e.provider).Configure(translate(read(configFile)))
	w.WriteFile(acctest.StateFile, editState(t, read(acctest.StateFile), translate))
	return f, e, w
}
