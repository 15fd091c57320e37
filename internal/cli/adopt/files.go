package adopt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/virtform/virtform/internal/cli/atomicfile"
)

// changes holds what a run does to each file of the root module, by the file's name.
type changes map[string]*change

// change replaces parts of a file, and appends blocks to it.
type change struct {
	edits  []edit
	blocks [][]byte
}

type edit struct {
	hcl.Range
	text []byte
}

func (c changes) of(name string) *change {
	if c[name] == nil {
		c[name] = &change{}
	}
	return c[name]
}

func (c changes) add(name string, block []byte) { c.of(name).blocks = append(c.of(name).blocks, block) }

func (c changes) replace(name string, at hcl.Range, text []byte) {
	c.of(name).edits = append(c.of(name).edits, edit{at, text})
}

// apply returns the changed text. Every byte outside the edits stays.
func (c *change) apply(old []byte) []byte {
	slices.SortFunc(c.edits, func(a, b edit) int { return cmp.Compare(a.Start.Byte, b.Start.Byte) })
	var text []byte
	done := 0
	for _, e := range c.edits {
		text = append(append(text, old[done:e.Start.Byte]...), e.text...)
		done = e.End.Byte
	}
	text = append(text, old[done:]...)
	for _, block := range c.blocks {
		for len(text) > 0 && !bytes.HasSuffix(text, []byte("\n\n")) {
			text = append(text, '\n')
		}
		text = append(text, block...)
	}
	return text
}

// commit writes all the changes, or none.
func (f *folder) commit(ctx context.Context, all changes) error {
	for _, name := range f.discarded {
		all.of(name)
	}
	// A run that is killed between two files leaves import blocks without resources. Unlike the opposite, that
	// fails a plan instead of creating the objects again, and the next run completes it.
	names := slices.Sorted(maps.Keys(all))
	if i := slices.Index(names, importsFile); i > 0 {
		names[0], names[i] = names[i], names[0]
	}
	for _, name := range names {
		if err := f.checkUnchanged(name); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	_, missing := os.Stat(f.dir)
	for i, name := range names {
		old := f.files[name]
		if slices.Contains(f.discarded, name) {
			if err := atomicfile.Write(filepath.Join(f.dir, name+backupSuffix), old, 0o600); err != nil {
				return errors.Join(err, f.restore(names[:i], missing != nil))
			}
			old = nil
		}
		if err := f.write(name, all[name].apply(old)); err != nil {
			return errors.Join(err, f.restore(names[:i], missing != nil))
		}
	}
	return nil
}

// backupSuffix ends the name of the copy of an invalid file that --force overwrites.
const backupSuffix = ".bak"

// checkUnchanged fails if someone saved the file while the engine was being read, or if OpenTofu would ignore it.
func (f *folder) checkUnchanged(name string) error {
	path := filepath.Join(f.dir, name)
	if stem, ok := strings.CutSuffix(name, ".tf"); ok && f.files[stem+".tofu"] != nil {
		return fmt.Errorf("%s.tofu would hide %s from OpenTofu; rename it", stem, path)
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(text, f.files[name]) {
		return fmt.Errorf("%s changed during this run; try again", path)
	}
	return nil
}

// write replaces a file. It keeps the file's mode, and follows a symbolic link.
func (f *folder) write(name string, text []byte) error {
	path, mode := filepath.Join(f.dir, name), fs.FileMode(0o644)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return atomicfile.Write(path, text, mode)
}

// restore undoes the writes of the named files.
func (f *folder) restore(names []string, removeDir bool) (err error) {
	for _, name := range names {
		if old, existed := f.files[name]; existed {
			err = errors.Join(err, f.write(name, old))
		} else {
			err = errors.Join(err, os.Remove(filepath.Join(f.dir, name)))
		}
	}
	if removeDir {
		_ = os.Remove(f.dir) // it may never have been made
	}
	return err
}
