package proxmox

import (
	"errors"
	"fmt"
	"io/fs"

	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/sim/proxmox/shell"
)

// console is a login session on a node. Its commands and SFTP handlers start without the cluster's mutex,
// because they also wait for the client.
type console struct {
	*cluster
	node *node
}

// nodeCommand is a program on a node. It runs with the mutex held and returns its output.
type nodeCommand func(c *console, call shell.Call) (string, error)

// nodeCommands holds the programs by name. Other files add theirs from an init function.
var nodeCommands = map[string]nodeCommand{
	"qm": runQM, "pvesm": runPVESM, "cat": runCat, "rm": runRemove, "mv": runMove, "mkdir": runMkdir, "chmod": runChmod,
}

func (c *console) host() shell.Host {
	commands := map[string]shell.Command{"tee": c.tee}
	for name, run := range nodeCommands {
		commands[name] = func(call shell.Call) error {
			unlock := c.lock()
			output, err := run(c, call)
			unlock()
			if _, writeErr := fmt.Fprint(call.Out, output); err == nil {
				return writeErr
			}
			return err
		}
	}
	return shell.Host{Commands: commands, MaySudo: c.maySudo}
}

func (c *console) readFile(file string) (*blob, error) {
	if ref, stored := c.volumeAtPath(c.node, file); stored && ref.find() != nil && ref.find().file != nil {
		return ref.find().file, nil
	}
	if content := c.node.files[path.Clean(file)]; content != nil {
		return content, nil
	}
	return nil, &fs.PathError{Op: "open", Path: file, Err: fs.ErrNotExist}
}

// isDir reports whether dir is a directory that was created, a storage's directory, or a parent of either.
func (c *console) isDir(dir string) bool {
	dirs := []string{"/tmp", "/var/tmp", "/root"}
	for name, content := range c.node.files {
		if content == nil {
			dirs = append(dirs, name)
		}
	}
	for _, s := range c.storagesOn(c.node) {
		for content := range contentDirs {
			if s.root() != "" && s.allowsContent(content) {
				dirs = append(dirs, s.dir(content))
			}
		}
	}
	prefix := strings.TrimSuffix(path.Clean(dir), "/") + "/"
	return slices.ContainsFunc(dirs, func(known string) bool { return strings.HasPrefix(known+"/", prefix) })
}

// checkWritable allows users other than root to write only to the temporary directories.
func checkWritable(file string, root bool) error {
	if dir := path.Dir(path.Clean(file)); !root && dir != "/tmp" && dir != "/var/tmp" {
		return &fs.PathError{Op: "open", Path: file, Err: fs.ErrPermission}
	}
	return nil
}

func (c *console) writeFile(file string, content *blob, root bool) error {
	if !c.isDir(path.Dir(file)) {
		return &fs.PathError{Op: "open", Path: file, Err: fs.ErrNotExist}
	}
	if err := checkWritable(file, root); err != nil {
		return err
	}
	if old, err := c.readFile(file); err == nil {
		content.mode = old.mode
	}
	if ref, stored := c.volumeAtPath(c.node, file); stored {
		ref.write(content)
	} else {
		c.node.files[path.Clean(file)] = content
	}
	return nil
}

func (c *console) removeFile(file string, root bool) error {
	_, err := c.readFile(file)
	if err := firstError(err, checkWritable(file, root)); err != nil {
		return err
	}
	if ref, stored := c.volumeAtPath(c.node, file); stored {
		return ref.find().free()
	}
	delete(c.node.files, path.Clean(file))
	return nil
}

func (c *console) moveFile(from, to string, root bool) error {
	content, err := c.readFile(from)
	if err == nil {
		err = c.writeFile(to, content, root)
	}
	if err != nil || path.Clean(from) == path.Clean(to) {
		return err
	}
	return c.removeFile(from, root)
}

func (c *console) makeDir(dir string, root bool) error {
	if c.isDir(dir) {
		return nil
	}
	err := checkWritable(dir, root)
	if err == nil {
		c.node.files[path.Clean(dir)] = nil
	}
	return err
}

// operands returns a command's arguments without its options.
func operands(call shell.Call) []string {
	return slices.DeleteFunc(slices.Clone(call.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

func (c *console) tee(call shell.Call) error {
	content, err := readBlob(call.In, "")
	if err != nil {
		return err
	}
	if _, err := call.Out.Write(content.head); err != nil {
		return err
	}
	defer c.lock()()
	for _, file := range operands(call) {
		written := *content
		if old, err := c.readFile(file); err == nil && slices.Contains(call.Args, "-a") {
			written = *newBlob(slices.Concat(old.head, content.head))
		}
		if err := c.writeFile(file, &written, call.Root); err != nil {
			return fmt.Errorf("tee: %w", err)
		}
	}
	return nil
}

func runCat(c *console, call shell.Call) (string, error) {
	if len(call.Args) != 1 {
		return "", call.Unsupported("cat")
	}
	content, err := c.readFile(call.Args[0])
	if err != nil {
		return "", err
	}
	return string(content.head), nil
}

func runRemove(c *console, call shell.Call) (string, error) {
	for _, file := range operands(call) {
		err := c.removeFile(file, call.Root)
		ignored := errors.Is(err, fs.ErrNotExist) && slices.Contains(call.Args, "-f")
		if err != nil && !ignored {
			return "", err
		}
	}
	return "", nil
}

func runMove(c *console, call shell.Call) (string, error) {
	files := operands(call)
	if len(files) != 2 {
		return "", call.Unsupported("mv")
	}
	return "", c.moveFile(files[0], files[1], call.Root)
}

func runMkdir(c *console, call shell.Call) (string, error) {
	for _, dir := range operands(call) {
		if err := c.makeDir(dir, call.Root); err != nil {
			return "", err
		}
	}
	return "", nil
}

// runChmod accepts only an octal mode. A user other than root can change only the files that they can write.
func runChmod(c *console, call shell.Call) (string, error) {
	words := operands(call)
	if len(words) < 2 {
		return "", call.Unsupported("chmod")
	}
	mode, err := strconv.ParseUint(words[0], 8, 12)
	if err != nil {
		return "", call.Unsupported("chmod")
	}
	for _, file := range words[1:] {
		content, err := c.readFile(file)
		if err := firstError(err, checkWritable(file, call.Root)); err != nil {
			return "", fmt.Errorf("chmod: %w", err)
		}
		content.mode = fs.FileMode(mode).Perm()
	}
	return "", nil
}
