package vm

import (
	"context"
	"regexp"

	"github.com/virtform/virtform/internal/attr/shacrypt"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// The bpg provider stores a mask in place of the cloud-init password. The first refresh replaces the mask with
// the engine's hash, which lets a plan detect an edit. The first update then stores the password itself.

const (
	passwordPath = account + ".password"
	// maskedPassword is what the engine returns in place of the password.
	maskedPassword = "**********"
)

var dumpedPassword = regexp.MustCompile(`(?m)^password: (\S+)$`)

// unmaskPassword replaces the mask in state with the password's hash, if this login may read the hash.
func unmaskPassword(ctx context.Context, m *driver.Machine) {
	if m.PrivateState.LastRead != nil || m.Values.String(passwordPath) != maskedPassword {
		return
	}
	dump, _ := dumpCloudInit(ctx, m, "user")
	if match := dumpedPassword.FindStringSubmatch(dump); match != nil && shacrypt.IsHash(match[1]) {
		setPassword(m.Values, match[1])
	}
}

func setPassword(values tfvalue.Object, text string) {
	block, user := values.Object("initialization"), values.Object(account)
	user["password"] = tfvalue.String(text)
	block["user_account"] = tfvalue.Objects(block["user_account"].Type(), user)
	values["initialization"] = tfvalue.Objects(values["initialization"].Type(), block)
}

// isPlaceholderFor reports whether state holds the password's hash, or a mask that may hide it.
func isPlaceholderFor(stored, password string) bool {
	return password != "" && (stored == maskedPassword || shacrypt.Matches(stored, password))
}

// keepPasswordPlaceholder keeps the hash or mask in state if nothing else changes, so that the first plan
// after switching providers is empty.
func keepPasswordPlaceholder(p *driver.Plan) {
	stored := p.Prior.String(passwordPath)
	planned := p.Values["initialization"]
	if !isPlaceholderFor(stored, p.Values.String(passwordPath)) {
		return
	}
	setPassword(p.Values, stored)
	if p.Changed() {
		p.Values["initialization"] = planned
	}
	if stored == maskedPassword {
		p.Notices = append(p.Notices, guest.Notice{
			Summary: "An edit of this cloud-init password would go unseen",
			Detail: "State holds only the mask that the former provider stored. " +
				"The VM's next update records the password without sending it, " +
				"and edits are sent from then on. To send one now, give it as password_wo with password_wo_version.",
		})
	}
}
