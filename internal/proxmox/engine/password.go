package engine

import (
	"context"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport"
)

// SetPassword changes a user's password. The cluster requires every login except root@pam to confirm the
// change with its own password.
func (c *Client) SetPassword(ctx context.Context, user, password string) error {
	params := api.PutAccessPasswordParams{Userid: new(user), Password: new(password)}
	if credentials := c.config.Credentials; credentials.Password != "" && credentials.Username != rootUser {
		params.ConfirmationPassword = new(credentials.Password)
	}
	return c.Run(transport.Repeatable(ctx), api.PutAccessPassword(params).Call)
}
