package nodessh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
)

// File is a file to write on a node.
type File struct {
	Path    string
	Content *io.SectionReader
	// Mode is set afterwards, unless it is zero.
	Mode fs.FileMode
	// SFTP writes as the SSH user. Otherwise the bytes are piped to tee, which
	// can run under sudo.
	SFTP bool
}

// Write creates or overwrites a file.
func (c *Client) Write(ctx context.Context, node string, file File) error {
	return c.connected(ctx, node, func(conn *ssh.Client) error {
		if !file.SFTP {
			err := c.privileged(conn, file.Content, io.Discard, []string{"/usr/bin/tee", file.Path})
			if err != nil || file.Mode == 0 {
				return err
			}
		}
		files, err := sftp.NewClient(conn)
		if err != nil {
			return fmt.Errorf("starting SFTP: %w", err)
		}
		defer func() { _ = files.Close() }()
		if file.SFTP {
			if err := put(files, file); err != nil {
				return fmt.Errorf("writing %s by SFTP: %w", file.Path, err)
			}
		}
		if file.Mode != 0 {
			if err := files.Chmod(file.Path, file.Mode); err != nil {
				return fmt.Errorf("setting the mode of %s, which only its owner may do: %w", file.Path, err)
			}
		}
		return nil
	})
}

func put(files *sftp.Client, file File) error {
	if err := files.MkdirAll(path.Dir(file.Path)); err != nil {
		return err
	}
	remote, err := files.Create(file.Path)
	if err != nil {
		return err
	}
	_, err = remote.ReadFrom(rewound(file.Content))
	return errors.Join(err, remote.Close())
}
