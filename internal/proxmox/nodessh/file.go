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
	// Mode is set after the file is written, unless it is zero.
	Mode fs.FileMode
	// SFTP writes as the SSH user. Otherwise the bytes are piped to tee, which
	// can run under sudo.
	SFTP bool
}

// ErrMode means that the file was written, but its mode could not be set.
var ErrMode = errors.New("the file is stored, but file_mode could not be set")

// Write creates or overwrites a file.
func (c *Client) Write(ctx context.Context, node string, file File) error {
	return c.withConnection(ctx, node, func(conn *ssh.Client) error {
		if file.SFTP {
			return writeBySFTP(conn, file)
		}
		err := c.runAsRoot(conn, file.Content, io.Discard, []string{"/usr/bin/tee", file.Path})
		if err != nil || file.Mode == 0 {
			return err
		}
		chmod := []string{"/usr/bin/chmod", fmt.Sprintf("%04o", uint32(file.Mode)), file.Path}
		if err := c.runAsRoot(conn, nil, io.Discard, chmod); err != nil {
			return fmt.Errorf("%w: %w", ErrMode, err)
		}
		return nil
	})
}

func writeBySFTP(conn *ssh.Client, file File) error {
	files, err := sftp.NewClient(conn)
	if err != nil {
		return fmt.Errorf("starting SFTP: %w", err)
	}
	defer func() { _ = files.Close() }()
	if err := put(files, file); err != nil {
		return fmt.Errorf("writing %s by SFTP: %w", file.Path, err)
	}
	if file.Mode == 0 {
		return nil
	}
	if err := files.Chmod(file.Path, file.Mode); err != nil {
		return fmt.Errorf("%w, which only the owner of %s may do: %w", ErrMode, file.Path, err)
	}
	return nil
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
