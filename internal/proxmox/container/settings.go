package container

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/property"
)

const (
	environmentKey = "env"
	// variableSeparator separates the NAME=value pairs in that key.
	variableSeparator = "\x00"
)

var textMap = tftypes.Map{ElementType: tftypes.String}

func readEnvironment(g *driver.Guest, _ string, _ tftypes.Value) tftypes.Value {
	variables := tfvalue.Object{}
	for pair := range strings.SplitSeq(g.Config[environmentKey], variableSeparator) {
		if name, value, ok := strings.Cut(pair, "="); ok {
			variables[name] = tfvalue.String(value)
		}
	}
	return variables.Value(textMap)
}

func draftEnvironment(d *driver.Draft) {
	const attribute = "environment_variables"
	planned := d.Values[attribute]
	isIn := func(g *driver.Guest) bool { return tfvalue.Equal(planned, readEnvironment(g, "", planned)) }
	switch {
	case !planned.IsFullyKnown():
		d.MayRestart(attribute)
	case tfvalue.Null(planned), isIn(d.Have):
	case isIn(d.Have.Live()):
		// Sending the running value in its own order lets the engine see that nothing changes.
		d.Edit(environmentKey).Put(attribute, driver.Whole, d.Have.Live().Config[environmentKey])
	default:
		var pairs []string
		variables := tfvalue.AsObject(planned)
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			pairs = append(pairs, name+"="+tfvalue.AsString(variables[name]))
		}
		d.Edit(environmentKey).Put(attribute, driver.Whole, strings.Join(pairs, variableSeparator))
	}
}

var errFeatures = errors.New("only root@pam may change a feature other than nesting, " +
	"or any feature of a privileged container, " +
	`and no API token counts as root. Give the provider username = "root@pam" with its password. ` +
	`For nesting alone, unprivileged = true is enough`)

func draftFeatures(d *driver.Draft) {
	const key = "features"
	changed := driver.Differences(d.Have.Props(key), d.After().Props(key))
	privileged := !d.Have.Is("unprivileged")
	if d.New() {
		privileged = d.Values.Known("unprivileged") && !d.Values.Bool("unprivileged")
	}
	if len(changed) > 0 && (privileged || !slices.Equal(changed, []string{"nesting"})) {
		d.Needs = append(d.Needs, driver.Need{
			Attribute: strings.Join(d.Edit(key).Attributes, ", "),
			Repair:    isRepair(d, key),
			Check:     driver.NeedsRoot(errFeatures),
		})
	}
}

// completeDNS plans servers from the deprecated attribute server when servers is omitted.
func completeDNS(p *driver.Plan) {
	server := p.Config.Get("initialization.dns.server")
	usesServer := !tfvalue.Empty(server) && p.Config.Null("initialization.dns.servers")
	if !usesServer || p.Values.Object("initialization.dns") == nil {
		return
	}
	p.EditBlocks("initialization", func(planned, _ tfvalue.Object) {
		dns := planned.Object("dns")
		dns["servers"] = tfvalue.Strings(property.SplitList(tfvalue.AsString(server)))
		if tfvalue.Unknown(server) {
			dns["servers"] = tfvalue.UnknownOf(dns["servers"].Type())
		}
		planned["dns"] = tfvalue.Objects(planned["dns"].Type(), dns)
	})
}
