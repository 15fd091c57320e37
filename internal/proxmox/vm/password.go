package vm

import (
	"context"
	"regexp"

	"github.com/virtform/virtform/internal/attr/shacrypt"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The peer's state holds a mask for the cloud-init password. The first refresh
// swaps it for the engine's hash, by which a plan can tell an edit, and the first
// update for the password itself.

const (
	passwordPath = account + ".password"
	// maskedPassword is all that a VM's configuration tells of a password.
	maskedPassword = "**********"
)

var dumpedPassword = regexp.MustCompile(`(?m)^password: (\S+)$`)

// unmaskPassword leaves the mask where the engine does not show this login a hash.
func unmaskPassword(ctx context.Context, m *driver.Machine) {
	if m.Record.Seen != nil || m.Values.String(passwordPath) != maskedPassword {
		return
	}
	dump, _ := m.Client.Envelope(ctx, m.At("/cloudinit/dump"), wire.Object{"type": "user"})
	if match := dumpedPassword.FindStringSubmatch(dump.String("data")); match != nil && shacrypt.IsHash(match[1]) {
		setPassword(m.Values, match[1])
	}
}

func setPassword(values tfvalue.Object, text string) {
	block, user := values.Object("initialization"), values.Object(account)
	user["password"] = tfvalue.String(text)
	block["user_account"] = tfvalue.Objects(block["user_account"].Type(), user)
	values["initialization"] = tfvalue.Objects(values["initialization"].Type(), block)
}

// standsFor reports whether state holds the password's hash, or a mask that may hide it.
func standsFor(stored, password string) bool {
	return password != "" && (stored == maskedPassword || shacrypt.Matches(stored, password))
}

// keepStandIn leaves the hash or mask in state while it is all that would change,
// so that the plan after a switch is empty.
func keepStandIn(p *driver.Plan) {
	stored, planned := p.Prior.String(passwordPath), p.Values["initialization"]
	if !standsFor(stored, p.Values.String(passwordPath)) {
		return
	}
	if setPassword(p.Values, stored); p.Changed() {
		p.Values["initialization"] = planned
	}
	if stored == maskedPassword {
		p.Notices = append(p.Notices, guest.Notice{
			Summary: "An edit of this cloud-init password would go unseen",
			Detail: "State holds only the mask that the former provider stored. The VM's next update records the password without sending it, " +
				"and edits are sent from then on. To send one now, give it as password_wo with password_wo_version.",
		})
	}
}
