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
		Clears: true, FixAfterRead: clearRemovedPassword,
		ShowOnImport: func(g *driver.Guest) bool { return g.Has("ciuser") || g.Has("sshkeys") },
	}
	l.Quirks[account+".keys"] = driver.Quirk{Read: readKeys, IgnoreSpelling: true}
}

// clearRemovedPassword clears the password in state if the VM has none, so that the plan shows a change.
// Removal is the only drift of a password that can be detected.
func clearRemovedPassword(g *driver.Guest, block tfvalue.Object) {
	if !g.Has("cipassword") {
		block["password"] = tfvalue.String("")
		block["password_wo_version"] = tfvalue.NullOf(tftypes.Number)
	}
}

func sshKeys(g *driver.Guest) []string {
	text, _ := url.PathUnescape(g.Settings["sshkeys"]) // The engine has checked the encoding.
	return sshkey.Lines(text)
}

func readKeys(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	keys := sshKeys(g)
	if tfvalue.Known(prior) && prior.IsFullyKnown() && slices.Equal(keys, sshkey.Lines(tfvalue.AsStrings(prior)...)) {
		return prior
	}
	return tfvalue.Strings(keys)
}

func diffAccount(cs *driver.ChangeSet) {
	block := cs.Values.Object(account)
	prior := cs.Prior.Object(account)
	if block == nil && (prior == nil || !cs.PrivateState.Confirmed || cs.Values.Unknown(account)) {
		return
	}
	if block == nil || block["keys"].IsFullyKnown() {
		diffKeys(cs, sshkey.Lines(block.Strings("keys")...))
	}
	password := secret(cs.Desired, passwordPath)
	declared := hasSecret(block, "password")
	switch {
	case cs.IsNew():
		// The engine hashes the password only in an update, so it is sent once the VM exists.
		requireWriteOnly(cs, passwordPath)
	case declared && (!cs.Current.Has("cipassword") || secretChanged(cs.Desired, passwordPath)):
		requireWriteOnly(cs, passwordPath)
		if password != "" {
			cs.Edit("cipassword").Put(passwordPath, driver.WholeValue, password)
		}
	case !declared && cs.Current.Has("cipassword") && cs.PrivateState.Confirmed && hasSecret(prior, "password"):
		cs.Remove("cipassword", passwordPath)
	}
}

func diffKeys(cs *driver.ChangeSet, keys []string) {
	if slices.Equal(keys, sshKeys(cs.Current)) {
		return
	}
	// Keys that the engine has taken before are never refused, since that would block a destroy.
	if err := sshkey.Check(keys...); err != nil && !slices.Equal(keys, sshKeys(cs.Applied())) {
		cs.Refuse(fmt.Sprintf("Invalid %s.keys of %s", account, cs.Name), err.Error()+".")
	}
	// The engine takes only %20 for a space.
	encoded := strings.ReplaceAll(url.QueryEscape(strings.Join(keys, "\n")), "+", "%20")
	cs.Edit("sshkeys").Put(account+".keys", driver.WholeValue, encoded)
}

// hasSecret reports whether a secret is set or may be set, in either its plain or its write-only form.
func hasSecret(block tfvalue.Object, name string) bool {
	return !tfvalue.Empty(block[name]) || !block.Null(name+"_wo_version")
}

// secret returns a secret's value, from its write-only form if the plan has a version of that.
func secret(desired driver.Desired, path string) string {
	if desired.Values.Known(path + "_wo_version") {
		return desired.Config.String(path + "_wo")
	}
	return desired.Values.String(path)
}

// requireWriteOnly fails a plan that must send a write-only value and lacks it.
func requireWriteOnly(cs *driver.ChangeSet, path string) {
	if cs.Values.Known(path+"_wo_version") && cs.Config.Null(path+"_wo") {
		cs.Refuse(fmt.Sprintf("%s needs %s_wo", cs.Name, path),
			"Its version is set, and this change sends the value, which state does not hold. "+
				"Give the value, or remove the version.")
	}
}

// secretChanged reports whether a secret must be sent. The first value after an import is only recorded, and
// so is a value that the bpg provider's state had masked.
func secretChanged(desired driver.Desired, path string) bool {
	if desired.Prior == nil {
		return true
	}
	version := path + "_wo_version"
	before := desired.Prior.String(path)
	planned := desired.Values.String(path)
	neverRecorded := !desired.PrivateState.Confirmed && desired.Prior.Null(version)
	if neverRecorded && (before == "" || isPlaceholderFor(before, planned)) {
		return false
	}
	sameVersion := tfvalue.Equal(desired.Values.Get(version), desired.Prior.Get(version))
	return desired.Values.Unknown(path) || planned != before || !sameVersion
}
