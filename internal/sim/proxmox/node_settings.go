package proxmox

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // a node knows every zone, whatever this machine has
)

// nodeSettings holds a node's settings other than its network.
type nodeSettings struct {
	config values
	hosts  string
	zone   *time.Location
}

type settingsByNode map[*node]*nodeSettings

func (s *settingsByNode) setUp(c *cluster) {
	*s = settingsByNode{}
	for _, n := range c.nodes {
		hosts := fmt.Sprintf("127.0.0.1 localhost.localdomain localhost\n%s %[2]s.example.com %[2]s\n\n"+
			"# IPv6\n::1\tip6-localhost ip6-loopback\n", n.address(), n.name)
		(*s)[n] = &nodeSettings{config: values{}, hosts: hosts, zone: time.UTC}
	}
}

func (r *request) nodeSettings() *nodeSettings { return (*stateOf[settingsByNode](r.cluster))[r.node] }

func init() {
	register(routes{
		"GET /nodes/{node}/config": readNodeConfig,
		"PUT /nodes/{node}/config": noData(updateNodeConfig),
		"GET /nodes/{node}/hosts":  readHosts,
		"POST /nodes/{node}/hosts": noData(writeHosts),
		"GET /nodes/{node}/time":   readTime,
		"PUT /nodes/{node}/time":   noData(setTimeZone),
	})
}

// asComment returns a description as the engine reads it back from comment lines, with one final line break.
func asComment(description string) string {
	description = strings.TrimRight(description, "\n")
	if description == "" {
		return ""
	}
	return description + "\n"
}

// readNodeConfig returns no digest while the node has no configuration file.
func readNodeConfig(r *request) (any, error) {
	config := r.nodeSettings().config.clone()
	if len(config) > 0 {
		config["digest"] = digestOf(config)
	}
	if only := r.params["property"]; only != "" {
		value := config[only]
		clear(config)
		config.merge(values{only: value})
	}
	return config.typed(r.api.Operation("PUT /nodes/{node}/config").Params), nil
}

func updateNodeConfig(r *request) error {
	settings := r.nodeSettings()
	if err := checkDigest(r.params["digest"], digestOf(settings.config)); err != nil {
		return err
	}
	next := settings.config.clone()
	next.merge(r.params.without("node", "digest", "delete"))
	next.merge(values{"description": asComment(next["description"])})
	next = next.without(r.params.list("delete")...)
	if _, err := r.acmeDomains(next); err != nil {
		return err
	}
	settings.config = next
	return nil
}

func readHosts(r *request) (any, error) {
	hosts := r.nodeSettings().hosts
	return object{"data": hosts, "digest": digestOf(hosts)}, nil
}

var nameInHosts = regexp.MustCompile(`^[.a-zA-Z0-9-]+$`)

func writeHosts(r *request) error {
	if err := checkDigest(r.params["digest"], digestOf(r.nodeSettings().hosts)); err != nil {
		return err
	}
	for line := range strings.Lines(r.params["data"]) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		if _, err := netip.ParseAddr(words[0]); err != nil {
			return badParam("data", "Invalid IP '%s'", words[0])
		}
		for _, name := range words[1:] {
			if !nameInHosts.MatchString(name) {
				return badParam("data", "Invalid Hostname '%s'", name)
			}
		}
	}
	r.nodeSettings().hosts = r.params["data"]
	return nil
}

func readTime(r *request) (any, error) {
	now := time.Now().In(r.nodeSettings().zone)
	_, offset := now.Zone()
	return object{"timezone": now.Location().String(), "time": now.Unix(), "localtime": now.Unix() + int64(offset)}, nil
}

func setTimeZone(r *request) error {
	zone, err := time.LoadLocation(r.params["timezone"])
	if err != nil || zone == time.Local || r.params["timezone"] == "" {
		return badParam("timezone", "No such timezone")
	}
	r.nodeSettings().zone = zone
	return nil
}
