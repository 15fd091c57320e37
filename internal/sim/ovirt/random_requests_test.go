package ovirt_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
)

type node = map[string]any

// randomClient follows the API's links at random, and sends back mutated copies of what it reads.
type randomClient struct {
	*engine
	random *rand.Rand
	// seen has the objects read so far, by the last segment of their collection's path.
	seen map[string][]node
}

func TestNoSequenceOfRequestsCrashes(t *testing.T) {
	for seed := range uint64(4) {
		t.Run("", func(t *testing.T) {
			w := randomClient{engine: start(t), random: rand.New(rand.NewPCG(seed, 1)), seen: map[string][]node{}}
			w.runVM("")
			w.ok("POST /vms", vmBody("stopped", ""))
			for range 400 {
				w.step()
				w.WaitIdle()
			}
		})
	}
}

var startCollections = strings.Fields(`
	vms vms vms vms disks templates hosts clusters datacenters storagedomains networks vnicprofiles macpools tags
	instancetypes diskprofiles cpuprofiles storageconnections roles schedulingpolicies vmpools affinitylabels`)

func pick[T any](random *rand.Rand, items []T) (item T) {
	if len(items) > 0 {
		item = items[random.IntN(len(items))]
	}
	return item
}

func (w *randomClient) step() {
	path := "/" + pick(w.random, startCollections)
	object := w.pickFrom(path)
	if link := w.pickLink(object); link != "" && w.random.IntN(2) == 0 {
		path, object = link, w.pickFrom(link)
	}
	href := pathOf(object["href"])
	sample := pick(w.random, w.seen[path[strings.LastIndex(path, "/"):]])
	switch actions, _ := object["actions"].(node); w.random.IntN(8) {
	case 0, 1:
		w.call(http.MethodPost, path, w.mutate(sample))
	case 2, 3, 4:
		w.call(http.MethodPut, href+pick(w.random, []string{"", "?next_run=true"}), w.mutate(sample))
	case 5, 6:
		w.call(http.MethodPost, w.pickLink(actions), node{
			"storage_domain": node{"name": "fast"}, "vm": node{"name": "clone"},
		})
	default:
		w.call(http.MethodDelete, href+"?host=host1", nil)
	}
}

func pathOf(href any) string {
	text, _ := href.(string)
	return strings.TrimPrefix(text, "/ovirt-engine/api")
}

func (w *randomClient) pickLink(object node) string {
	links, _ := object["link"].([]any)
	link, _ := pick(w.random, links).(node)
	return pathOf(link["href"])
}

func (w *randomClient) pickFrom(path string) node {
	var listing map[string][]node
	if json.Unmarshal(w.call(http.MethodGet, path, nil), &listing) != nil {
		return nil
	}
	object := pick(w.random, pick(w.random, slices.Collect(maps.Values(listing))))
	if segment := path[strings.LastIndex(path, "/"):]; object != nil {
		w.seen[segment] = append(w.seen[segment], object)
	}
	return object
}

// mutate copies an object, leaving out, emptying or changing some fields.
func (w *randomClient) mutate(object node) node {
	copied := node{}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		value, chance := object[name], w.random.IntN(20)
		inner, nested := value.(node)
		switch {
		case chance == 0 || name == "link" || name == "actions" || (name == "id" && object["link"] != nil):
		case chance == 1 && nested:
			copied[name] = node{}
		case nested:
			copied[name] = w.mutate(inner)
		case name == "name":
			copied[name] = pick(w.random, []any{value, "a", "b", "c"})
		case chance == 1 && value == "false":
			copied[name] = true
		case chance == 1 && value == "1":
			copied[name] = pick(w.random, []int{-1, 0, 2})
		default:
			copied[name] = value
		}
	}
	return copied
}

func (w *randomClient) call(method, path string, body node) []byte {
	text, _ := json.Marshal(body)
	answer, err := w.Do(method, path, string(text))
	// A crash of the simulator is reported in these words. Other 500s are the engine's own.
	if err != nil && strings.Contains(err.Error(), "General command validation failure") {
		w.t.Fatalf("%v\n%s", err, text)
	}
	return answer
}
