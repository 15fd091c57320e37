package proxmox

import (
	"archive/tar"
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"io"
	"io/fs"
	"strings"
)

const (
	// keptBytes is how much of a file is kept in memory. Only the length of the rest is recorded.
	keptBytes  = 32 * mib
	sectorSize = 512
)

var checksums = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New,
	"sha384": sha512.New384, "sha512": sha512.New,
}

// blob is the content of a file.
type blob struct {
	head   []byte
	length int64
	mode   fs.FileMode
	// sums holds the checksums that were computed while the whole file was read, by algorithm.
	sums values
	// placeholder is true for the placeholder that replaces a download from a host other than loopback.
	placeholder bool
}

func newBlob(content []byte) *blob {
	b := &blob{mode: 0o644, sums: values{}}
	b.writeAt(content, 0)
	return b
}

// readBlob reads a stream to its end. If an algorithm is named, it also computes that checksum.
func readBlob(source io.Reader, algorithm string) (*blob, error) {
	b := newBlob(nil)
	newHash := checksums[algorithm]
	if newHash == nil {
		_, err := io.Copy(b, source)
		return b, err
	}
	sum := newHash()
	_, err := io.Copy(b, io.TeeReader(source, sum))
	b.sums[algorithm] = hex.EncodeToString(sum.Sum(nil))
	return b, err
}

// Write implements io.Writer by appending to the file.
func (b *blob) Write(p []byte) (int, error) {
	b.writeAt(p, b.length)
	return len(p), nil
}

func (b *blob) writeAt(p []byte, offset int64) {
	b.length = max(b.length, offset+int64(len(p)))
	if missing := min(b.length, keptBytes) - int64(len(b.head)); missing > 0 {
		b.head = append(b.head, make([]byte, missing)...)
	}
	if offset < keptBytes {
		copy(b.head[offset:], p)
	}
}

// verify compares the file's checksum with the expected one. If it cannot be computed, because only part of the
// file is in memory, any checksum passes.
func (b *blob) verify(algorithm, expected string) error {
	got := b.sums[algorithm]
	if got == "" && expected != "" && int64(len(b.head)) == b.length {
		sum := checksums[algorithm]()
		sum.Write(b.head)
		got = hex.EncodeToString(sum.Sum(nil))
	}
	if got != "" && expected != "" && !strings.EqualFold(got, expected) {
		return failf("checksum mismatch: got '%s' != expect '%s'", got, expected)
	}
	return nil
}

// imageFormat detects a disk image's format from its first bytes.
func (b *blob) imageFormat() string {
	switch {
	case len(b.head) < 32:
	case bytes.HasPrefix(b.head, []byte("QFI\xfb")):
		return "qcow2"
	case bytes.HasPrefix(b.head, []byte("KDMV")):
		return "vmdk"
	}
	return "raw"
}

// imageSize is the size of the disk that the image holds.
func (b *blob) imageSize() int64 {
	switch b.imageFormat() {
	case "qcow2":
		return int64(binary.BigEndian.Uint64(b.head[24:]) & (1<<62 - 1))
	case "vmdk":
		return int64(binary.LittleEndian.Uint32(b.head[12:])) * sectorSize
	}
	return roundUp(b.length, sectorSize)
}

// checkImage validates an untrusted image before it is imported.
func (b *blob) checkImage(format, file string) error {
	switch {
	case b.placeholder || format == "raw":
	case format == "ova":
		if _, err := tar.NewReader(bytes.NewReader(b.head)).Next(); err != nil {
			return failf("command 'tar -t -f %s' failed: exit code 2", file)
		}
	case b.imageFormat() != format:
		return failf("qemu-img: Could not open '%s': Image is not in %s format", file, format)
	case format == "qcow2" && binary.BigEndian.Uint64(b.head[8:]) != 0:
		return failf("backing file not allowed for untrusted image '%s'!", file)
	}
	return nil
}
