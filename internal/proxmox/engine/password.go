package engine

import (
	"context"
	"net/http"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// SetPassword changes a user's password. Every caller but root@pam must confirm
// that with their own.
func (c *Client) SetPassword(ctx context.Context, user, password string) error {
	params := wire.Object{"userid": user, "password": password}
	if given := c.config.Credentials; given.Password != "" && given.Username != rootUser {
		params["confirmation-password"] = given.Password
	}
	_, err := c.Write(transport.Repeatable(ctx), http.MethodPut, At("/access/password"), params)
	return err
}
