package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Require checks that the login has all the privileges on an access path such as "/vms/100". The error names
// the missing privileges, and matches [ErrPermission].
func (c *Client) Require(ctx context.Context, path string, privileges ...string) error {
	if c.session.user == rootUser {
		return nil
	}
	key := c.session.user + " " + path
	granted, err := c.cache.permissions.Get(ctx, key, func(ctx context.Context) (wire.Object, error) {
		byPath, err := Do(ctx, c, api.GetAccessPermissions(api.GetAccessPermissionsParams{Path: new(path)}))
		// The getters of wire.Object would split a path or a privilege at its dots.
		return wire.Of(byPath[path]).Object(), err
	})
	if err != nil {
		return err
	}
	var missing []string
	for _, privilege := range privileges {
		if _, has := granted[privilege]; !has {
			missing = append(missing, privilege)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%w: grant %q the privilege %s on %s",
			ErrPermission, c.session.user, strings.Join(missing, " and "), path)
	}
	return nil
}
