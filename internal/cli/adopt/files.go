package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/virtform/virtform/internal/cli/atomicfile"
)

// These are the files of a configuration. Every run writes all three, so none can be left stale.
const (
	versionsFile = "versions.tf"
	guestsFile   = "guests.tf"
	importsFile  = "imports.tf"
)

var fileNames = []string{versionsFile, guestsFile, importsFile}

// Files holds a configuration's text by file name.
type Files map[string][]byte

// CheckFolder returns an error if the files cannot be written to dir, or if one exists and overwrite is false.
func CheckFolder(dir string, overwrite bool) error {
	for _, name := range fileNames {
		path := filepath.Join(dir, name)
		switch info, err := os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case info.IsDir():
			return fmt.Errorf("%s is a directory; give another --out", path)
		case !overwrite:
			return fmt.Errorf("%s exists; give another --out, or --force to overwrite it", path)
		}
	}
	return nil
}

// Write stores the files in dir. It stages them first, so none appears until all have been written.
func (files Files) Write(dir string, overwrite bool) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	stage, err := os.MkdirTemp(dir, ".adopt-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	for _, name := range fileNames {
		if err := atomicfile.Write(filepath.Join(stage, name), files[name], 0o644); err != nil {
			return err
		}
	}
	// Check again, because someone may have saved a file while a large fleet was being read.
	if err := CheckFolder(dir, overwrite); err != nil {
		return err
	}
	for _, name := range fileNames {
		if err := os.Rename(filepath.Join(stage, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
