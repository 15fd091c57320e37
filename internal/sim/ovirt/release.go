package ovirt

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/virtform/virtform/spec"
)

// release is the engine that the simulator acts as.
type release struct {
	model *model
	// product and version are what the API's root reports.
	product string
	version doc
	// modelled is the version whose behaviour the simulator has, whatever it reports.
	modelled doc
	// newestLevel is the minor number of the highest compatibility level, 4.x.
	newestLevel int64
}

// oldestLevel is the minor number of the lowest compatibility level.
const oldestLevel = 2

var versionNumbers = regexp.MustCompile(`(\d+)\.(\d+)(?:\.(\d+))?`)

func newRelease(options Options) (release, error) {
	api := cmp.Or(options.API, spec.Ovirt())
	name, err := chooseVersion(api.Versions, options.EngineVersion)
	if err != nil {
		return release{}, err
	}
	r := release{model: sharedModel(api, name), product: "oVirt Engine", version: parseVersion(name), newestLevel: 8}
	r.modelled = r.version
	switch {
	case r.version.num("minor") < 5:
		r.newestLevel = 6
	case r.version.num("minor") == 5 && r.version.num("build") < 5:
		r.newestLevel = 7
	}
	if spec.IsVendorBuild(name) {
		r.product, _, _ = strings.Cut(name, "-")
	}
	r.product = cmp.Or(options.Product, r.product)
	if options.ReportedVersion != "" {
		r.version = parseVersion(options.ReportedVersion)
	}
	return r, nil
}

// chooseVersion takes a version's name, or its start such as "4.4".
func chooseVersion(known spec.Versions, wanted string) (string, error) {
	if slices.Contains(known, wanted) {
		return wanted, nil
	}
	for _, name := range slices.Backward(known.Releases()) {
		if wanted == "" || strings.HasPrefix(name, wanted+".") {
			return name, nil
		}
	}
	return "", fmt.Errorf("--engine-version %q: the known versions are %s", wanted, strings.Join(known, ", "))
}

func parseVersion(name string) doc {
	version := build(doc{"full_version": name, "revision": 0})
	if match := versionNumbers.FindStringSubmatch(name); match != nil {
		version.with(doc{
			"full_version": match[0] + "-1.sim", "major": match[1], "minor": match[2],
			"build": cmp.Or(match[3], "0"),
		})
	}
	return version
}

type modelKey struct {
	api     *spec.Document
	version string
}

var (
	modelsMu sync.Mutex
	models   = map[modelKey]*model{}
)

// sharedModel builds each version's model once, since a test run starts many simulators.
func sharedModel(api *spec.Document, version string) *model {
	modelsMu.Lock()
	defer modelsMu.Unlock()
	key := modelKey{api, version}
	if models[key] == nil {
		models[key] = newModel(api, version)
	}
	return models[key]
}

// atLeast reports whether the engine is version 4.minor.build or newer.
func (r release) atLeast(minor, build int64) bool {
	return cmp.Or(cmp.Compare(r.modelled.num("minor"), minor), cmp.Compare(r.modelled.num("build"), build)) >= 0
}

func level(minor int64) doc { return doc{"major": "4", "minor": strconv.FormatInt(minor, 10)} }

func (r release) checkLevel(version doc) error {
	minor := version.num("minor")
	return badRequestIf(version.num("major") != 4 || minor < oldestLevel || minor > r.newestLevel,
		"Selected Compatibility Version is not supported.")
}
