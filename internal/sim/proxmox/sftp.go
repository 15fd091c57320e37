package proxmox

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/pkg/sftp"
)

// sftpFiles serves a node's files to one SFTP session.
type sftpFiles struct {
	*console
	root bool
}

// Fileread implements sftp.FileReader.
func (f *sftpFiles) Fileread(r *sftp.Request) (io.ReaderAt, error) {
	defer f.lock()()
	content, err := f.readFile(r.Filepath)
	if err != nil {
		return nil, err
	}
	return bytes.NewReader(slices.Clone(content.head)), nil
}

// Filewrite implements sftp.FileWriter. It always truncates the file.
func (f *sftpFiles) Filewrite(r *sftp.Request) (io.WriterAt, error) {
	defer f.lock()()
	file := &openFile{f, r.Filepath, newBlob(nil)}
	return file, f.writeFile(file.name, file.content, f.root)
}

type openFile struct {
	files   *sftpFiles
	name    string
	content *blob
}

// WriteAt implements io.WriterAt.
func (o *openFile) WriteAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	defer o.files.lock()()
	o.content.writeAt(p, offset)
	return len(p), nil
}

// Close stores the file again, so that its storage lists its final size.
func (o *openFile) Close() error {
	defer o.files.lock()()
	return o.files.writeFile(o.name, o.content, o.files.root)
}

// Filecmd implements sftp.FileCmder.
func (f *sftpFiles) Filecmd(r *sftp.Request) error {
	defer f.lock()()
	switch r.Method {
	case "Mkdir":
		return f.makeDir(r.Filepath, f.root)
	case "Remove":
		return f.removeFile(r.Filepath, f.root)
	case "Rename":
		return f.moveFile(r.Filepath, r.Target, f.root)
	case "Setstat":
		content, err := f.readFile(r.Filepath)
		err = firstError(err, checkWritable(r.Filepath, f.root))
		if err == nil && r.AttrFlags().Permissions {
			content.mode = r.Attributes().FileMode().Perm()
		}
		return err
	}
	return sftp.ErrSSHFxOpUnsupported
}

// Filelist implements sftp.FileLister, for the status of one file or directory.
func (f *sftpFiles) Filelist(r *sftp.Request) (sftp.ListerAt, error) {
	defer f.lock()()
	if r.Method != "Stat" {
		return nil, sftp.ErrSSHFxOpUnsupported
	}
	if f.isDir(r.Filepath) {
		return fileStatus{name: path.Base(r.Filepath), mode: fs.ModeDir | 0o755}, nil
	}
	content, err := f.readFile(r.Filepath)
	if err != nil {
		return nil, err
	}
	return fileStatus{name: path.Base(r.Filepath), size: content.length, mode: content.mode}, nil
}

// fileStatus implements fs.FileInfo. It also implements sftp.ListerAt, as a listing that holds only itself.
type fileStatus struct {
	name string
	size int64
	mode fs.FileMode
}

func (s fileStatus) Name() string       { return s.name }
func (s fileStatus) Size() int64        { return s.size }
func (s fileStatus) Mode() fs.FileMode  { return s.mode }
func (s fileStatus) ModTime() time.Time { return time.Time{} }
func (s fileStatus) IsDir() bool        { return s.mode.IsDir() }
func (s fileStatus) Sys() any           { return nil }

func (s fileStatus) ListAt(into []fs.FileInfo, offset int64) (int, error) {
	if offset > 0 {
		return 0, io.EOF
	}
	return copy(into, []fs.FileInfo{s}), nil
}
