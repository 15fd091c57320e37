package vm

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/sshkey"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

const account = "initialization.user_account"

func describeAccount(l *driver.Layout) {
	l.Blocks[account] = driver.Block{
		Clears: true, Correct: forgetRemovedPassword,
		Imported: func(g *driver.Guest) bool { return g.Has("ciuser") || g.Has("sshkeys") },
	}
	l.Quirks[account+".keys"] = driver.Quirk{Read: readKeys, Respells: true}
}

// forgetRemovedPassword clears the password in state if the VM has none, so that the plan shows a change.
// Removal is the only drift of a password that can be detected.
func forgetRemovedPassword(g *driver.Guest, block tfvalue.Object) {
	if !g.Has("cipassword") {
		block["password"] = tfvalue.String("")
		block["password_wo_version"] = tfvalue.NullOf(tftypes.Number)
	}
}

func sshKeys(g *driver.Guest) []string {
	text, _ := url.PathUnescape(g.Config["sshkeys"]) // The engine has checked the encoding.
	return sshkey.Lines(text)
}

func readKeys(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	keys := sshKeys(g)
	if tfvalue.Known(prior) && prior.IsFullyKnown() && slices.Equal(keys, sshkey.Lines(tfvalue.AsStrings(prior)...)) {
		return prior
	}
	return tfvalue.Strings(keys)
}

func draftAccount(d *driver.Draft) {
	block := d.Values.Object(account)
	prior := d.Prior.Object(account)
	if block == nil && (prior == nil || !d.Record.Confirmed || d.Values.Unknown(account)) {
		return
	}
	if block == nil || block["keys"].IsFullyKnown() {
		draftKeys(d, sshkey.Lines(block.Strings("keys")...))
	}
	password := secret(d.Want, passwordPath)
	declared := hasSecret(block, "password")
	switch {
	case d.New():
		// The engine hashes the password only in an update, so it is sent once the VM exists.
		requireWriteOnly(d, passwordPath)
	case declared && (!d.Have.Has("cipassword") || secretChanged(d.Want, passwordPath)):
		requireWriteOnly(d, passwordPath)
		if password != "" {
			d.Edit("cipassword").Put(passwordPath, driver.Whole, password)
		}
	case !declared && d.Have.Has("cipassword") && d.Record.Confirmed && hasSecret(prior, "password"):
		d.Remove("cipassword", passwordPath)
	}
}

func draftKeys(d *driver.Draft, keys []string) {
	if slices.Equal(keys, sshKeys(d.Have)) {
		return
	}
	// Keys that the engine has taken before are never refused, since that would block a destroy.
	if err := sshkey.Check(keys...); err != nil && !slices.Equal(keys, sshKeys(d.Applied())) {
		d.Refuse(fmt.Sprintf("Invalid %s.keys of %s", account, d.Name), err.Error()+".")
	}
	// The engine takes only %20 for a space.
	encoded := strings.ReplaceAll(url.QueryEscape(strings.Join(keys, "\n")), "+", "%20")
	d.Edit("sshkeys").Put(account+".keys", driver.Whole, encoded)
}

// hasSecret reports whether a secret is set or may be set, in either its plain or its write-only form.
func hasSecret(block tfvalue.Object, name string) bool {
	return !tfvalue.Empty(block[name]) || !block.Null(name+"_wo_version")
}

// secret returns a secret's value, from its write-only form if the plan has a version of that.
func secret(want driver.Want, path string) string {
	if want.Values.Known(path + "_wo_version") {
		return want.Config.String(path + "_wo")
	}
	return want.Values.String(path)
}

// requireWriteOnly fails a plan that must send a write-only value and lacks it.
func requireWriteOnly(d *driver.Draft, path string) {
	if d.Values.Known(path+"_wo_version") && d.Config.Null(path+"_wo") {
		d.Refuse(fmt.Sprintf("%s needs %s_wo", d.Name, path),
			"Its version is set, and this change sends the value, which state does not hold. "+
				"Give the value, or remove the version.")
	}
}

// secretChanged reports whether a secret must be sent. The first value after an import is only recorded, and
// so is a value that the bpg provider's state had masked.
func secretChanged(want driver.Want, path string) bool {
	if want.Prior == nil {
		return true
	}
	version := path + "_wo_version"
	before := want.Prior.String(path)
	planned := want.Values.String(path)
	neverRecorded := !want.Record.Confirmed && want.Prior.Null(version)
	if neverRecorded && (before == "" || standsFor(before, planned)) {
		return false
	}
	sameVersion := tfvalue.Equal(want.Values.Get(version), want.Prior.Get(version))
	return want.Values.Unknown(path) || planned != before || !sameVersion
}
