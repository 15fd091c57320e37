package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
)

// otherLoginDelay is how long to wait for another provider block with the same code to save its ticket.
const otherLoginDelay = time.Second

// loginWithCode renews the ticket that an earlier process got with this one-time code. It uses the code itself
// only if there is no such ticket.
func (t *ticketLogin) loginWithCode(ctx context.Context, anonymous transport.Doer) (http.Header, error) {
	file := t.ticketFile()
	if ticket := file.load(); ticket != "" {
		if header, err := t.requestTicket(ctx, anonymous, ticket); !errors.Is(err, ErrCredentials) {
			return header, err
		}
	}
	header, err := t.requestTicket(ctx, anonymous, t.credentials.Password)
	if !errors.Is(err, ErrCredentials) {
		return header, err
	}
	if wait.Sleep(ctx, otherLoginDelay) == nil {
		if ticket := file.load(); ticket != "" {
			header, err = t.requestTicket(ctx, anonymous, ticket)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w; a one-time code works once, and its ticket is kept for two hours in tmp_dir "+
			"if that can be written, so give a new otp, or use an api_token", err)
	}
	return header, nil
}

func (t *ticketLogin) ticketFile() ticketFile {
	return newTicketFile(t.cluster.config.TempDir, t.cluster.base, t.credentials)
}

// shareTicket saves the current ticket for the next process, if the login used a one-time code.
func (t *ticketLogin) shareTicket(ctx context.Context) {
	if t.credentials.OTP == "" || t.credentials.Ticket != "" {
		return
	}
	if err := t.ticketFile().save(t.ticket); err != nil {
		tflog.Warn(ctx, "The next command needs a new one-time code, as the ticket cannot be kept: "+err.Error())
	}
}
