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
	for pair := range strings.SplitSeq(g.Settings[environmentKey], variableSeparator) {
		if name, value, ok := strings.Cut(pair, "="); ok {
			variables[name] = tfvalue.String(value)
		}
	}
	return variables.Value(textMap)
}

func diffEnvironment(cs *driver.ChangeSet) {
	const attribute = "environment_variables"
	planned := cs.Values[attribute]
	isIn := func(g *driver.Guest) bool { return tfvalue.Equal(planned, readEnvironment(g, "", planned)) }
	switch {
	case !planned.IsFullyKnown():
		cs.MayRestart(attribute)
	case tfvalue.Null(planned), isIn(cs.Current):
	case isIn(cs.Current.Live()):
		// Sending the running value in its own order lets the engine see that nothing changes.
		cs.Edit(environmentKey).Put(attribute, driver.WholeValue, cs.Current.Live().Settings[environmentKey])
	default:
		var pairs []string
		variables := tfvalue.AsObject(planned)
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			pairs = append(pairs, name+"="+tfvalue.AsString(variables[name]))
		}
		cs.Edit(environmentKey).Put(attribute, driver.WholeValue, strings.Join(pairs, variableSeparator))
	}
}

var errFeatures = errors.New("only root@pam may change a feature other than nesting, " +
	"or any feature of a privileged container, " +
	`and no API token counts as root. Give the provider username = "root@pam" with its password. ` +
	`For nesting alone, unprivileged = true is enough`)

func diffFeatures(cs *driver.ChangeSet) {
	const key = "features"
	changed := driver.Differences(cs.Current.Props(key), cs.After().Props(key))
	privileged := !cs.Current.Is("unprivileged")
	if cs.IsNew() {
		privileged = cs.Values.Known("unprivileged") && !cs.Values.Bool("unprivileged")
	}
	if len(changed) > 0 && (privileged || !slices.Equal(changed, []string{"nesting"})) {
		cs.Requirements = append(cs.Requirements, driver.Requirement{
			Attribute: strings.Join(cs.Edit(key).Attributes, ", "),
			Repair:    isRepair(cs, key),
			Check:     driver.RequireRoot(errFeatures),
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
