package system

import (
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

var hostname = regexp.MustCompile(`^[a-zA-Z0-9.-]+$`)

// validateHosts checks addresses and names, so that no value can add a name or a line to the file.
func validateHosts(config tfvalue.Object, diags *diag.Diagnostics) {
	for i, entry := range config.Objects("entry") {
		at := path.Root("entry").AtListIndex(i)
		address, err := netip.ParseAddr(entry.String("address"))
		if entry.Known("address") && (err != nil || address.Zone() != "") {
			diags.AddAttributeError(at.AtName("address"), "Invalid address",
				fmt.Sprintf("%q is not an IP address.", entry.String("address")))
		}
		for _, name := range tfvalue.AsList(entry["hostnames"]) {
			if !tfvalue.Unknown(name) && !hostname.MatchString(tfvalue.AsString(name)) {
				diags.AddAttributeError(at.AtName("hostnames"), "Invalid hostnames",
					fmt.Sprintf("%q is not one name of letters, digits, dots and hyphens.", tfvalue.AsString(name)))
			}
		}
	}
}

// hosts shows the text of /etc/hosts as its entries.
type hosts struct{ generic.Store }

func (s hosts) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	entries, addresses, names := []wire.Object{}, []string{}, []wire.Value{}
	for line := range strings.Lines(doc.String("data")) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 {
			entries = append(entries, wire.Object{"address": words[0], "hostnames": words[1:]})
			addresses = append(addresses, words[0])
			names = append(names, wire.Of(words[1:]))
		}
	}
	doc["entries"], doc["addresses"], doc["hostnames"] = entries, addresses, names
	return doc, nil
}

func (s hosts) Update(ctx context.Context, req *generic.Request) error {
	var text strings.Builder
	for _, entry := range req.Values.Objects("entry") {
		fmt.Fprintln(&text, entry.String("address"), strings.Join(entry.Strings("hostnames"), " "))
	}
	req.Body = wire.Object{"data": text.String()}
	return s.Store.Update(transport.Repeatable(ctx), req)
}
