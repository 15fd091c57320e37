package proxmox

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net"
	"strconv"
	"strings"

	"github.com/virtform/virtform/spec"
)

const defaultMACPrefix = "BC:24:11"

// datacenter holds the cluster-wide options.
type datacenter struct{ options values }

func (d *datacenter) setUp(*cluster) { d.options = values{} }

func init() {
	register(routes{
		"GET /cluster/options": readDatacenterOptions,
		"PUT /cluster/options": noData(updateDatacenterOptions),
		"GET /cluster/nextid":  nextID,
	})
}

func (c *cluster) datacenterOptions() values { return stateOf[datacenter](c).options }

// readDatacenterOptions returns the options, with property strings as objects.
func readDatacenterOptions(r *request) (any, error) {
	response := object{"allowed-tags": r.tagsInUse()}
	if !r.hasPrivilege("/", "Sys.Audit") {
		return response, nil
	}
	options := r.datacenterOptions()
	paramSchema := r.api.Operation("PUT /cluster/options").Params
	response["description"] = ""
	response["mac_prefix"] = defaultMACPrefix
	maps.Copy(response, options.typed(paramSchema))
	for key, value := range options {
		if field := paramSchema.Member(key); field.PropertyString != nil && key != "bwlimit" {
			response[key] = propertyObject(field, value)
		}
	}
	return response, nil
}

// propertyObject converts a property string to an object. Booleans become numbers, and all other values stay text.
func propertyObject(paramSchema *spec.Schema, text string) object {
	shown := object{}
	for key, value := range mustParse(paramSchema, text) {
		shown[key] = value
		if paramSchema.PropertyString.Member(key).Type == spec.Boolean {
			shown[key] = atoi(value)
		}
	}
	return shown
}

func (r *request) tagsInUse() []string {
	tags := map[string]bool{}
	for _, g := range r.guests {
		for _, tag := range g.config.list("tags") {
			tags[tag] = tags[tag] || r.hasPrivilege(g.aclPath(), "VM.Audit")
		}
	}
	maps.DeleteFunc(tags, func(_ string, visible bool) bool { return !visible })
	return append([]string{}, sortedKeys(tags)...)
}

func updateDatacenterOptions(r *request) error {
	options := r.datacenterOptions()
	bounds := parseProperties(r.params["next-id"], "")
	if bounds.numberOr("lower", 100) > bounds.numberOr("upper", 1_000_000) {
		return failf("lower (%s) <= upper (%s) boundary rule broken", bounds["lower"], bounds["upper"])
	}
	options.merge(r.params.without("delete"))
	options.merge(values{"description": asComment(options["description"])})
	for _, key := range r.params.list("delete") {
		delete(options, key)
	}
	return nil
}

// nextID returns a free guest id as text, as the engine does. It does not reserve the id.
func nextID(r *request) (any, error) {
	if asked := r.params["vmid"]; asked != "" {
		if r.guests[atoi(asked)] != nil {
			return nil, badParam("vmid", "VM %s already exists", asked)
		}
		return asked, nil
	}
	bounds := parseProperties(r.datacenterOptions()["next-id"], "")
	lower, upper := bounds.numberOr("lower", 100), bounds.numberOr("upper", 1_000_000)
	for id := lower; id < upper; id++ {
		if r.guests[id] == nil {
			return strconv.Itoa(id), nil
		}
	}
	return nil, failf("unable to get any free VMID in range [%d, %d]", lower, upper)
}

func (c *cluster) randomMAC() string {
	address := make(net.HardwareAddr, 6)
	_, _ = rand.Read(address) // rand.Read never fails.
	prefix := cmp.Or(c.datacenterOptions()["mac_prefix"], defaultMACPrefix)
	return strings.ToUpper(prefix + address.String()[len(prefix):])
}
