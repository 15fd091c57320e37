package main

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/virtform/virtform/internal/cli/distribution"
)

// protocol is the plugin protocol that the providers speak.
const protocol = "6.0"

type file struct {
	name string
	data []byte
}

func (f file) sum() string { return fmt.Sprintf("%x", sha256.Sum256(f.data)) }

// bundle is a set of files with their list of checksums.
type bundle struct {
	contents []file
	sums     file
	// signature signs sums. It has no data if the release is unsigned.
	signature file
}

func (b bundle) files() []file {
	files := append(slices.Clone(b.contents), b.sums)
	if b.signature.data != nil {
		files = append(files, b.signature)
	}
	return files
}

// provider is one provider's part of a release.
type provider struct {
	bundle
	name     string
	archives []archive
}

// archive is a provider's package for one platform.
type archive struct {
	file
	platform platform
	// contentHash is the lock file's "h1:" hash.
	contentHash string
}

type release struct {
	version   string
	key       *signingKey // nil if unsigned
	providers []provider
	commands  bundle // virtform and virtform-sim
}

func (r *release) files() []file {
	files := r.commands.files()
	for _, p := range r.providers {
		files = append(files, p.files()...)
	}
	return files
}

// assemble packs each platform's one executable under both providers' names.
func assemble(ctx context.Context, version string, built *build, key *signingKey) (*release, error) {
	rel := &release{version: version, key: key}
	byName := func(a, b platform) int { return strings.Compare(a.String(), b.String()) }
	platforms := slices.SortedFunc(maps.Keys(built.programs), byName)
	var err error
	for _, name := range distribution.Providers {
		p := provider{name: name}
		stem := distribution.Package(name) + "_" + version
		contents := []file{{stem + "_manifest.json", jsonOf(manifest())}}
		for _, target := range platforms {
			program := file{distribution.Executable(name, version, target.OS), built.programs[target]}
			a, err := pack(stem, target, program)
			if err != nil {
				return nil, err
			}
			p.archives = append(p.archives, a)
			contents = append(contents, a.file)
		}
		p.bundle, err = newBundle(ctx, stem, contents, key)
		if err != nil {
			return nil, err
		}
		rel.providers = append(rel.providers, p)
	}
	rel.commands, err = newBundle(ctx, "virtform_"+version, built.archives, key)
	return rel, err
}

// archiveTime is fixed, so that the same executable gives the same archive.
var archiveTime = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// pack zips a provider's executable. It adds no other file, so that the hash in a lock file
// also matches the executable that "virtform install" copies.
func pack(stem string, target platform, program file) (archive, error) {
	var data bytes.Buffer
	writer := zip.NewWriter(&data)
	header := &zip.FileHeader{Name: program.name, Method: zip.Deflate, Modified: archiveTime}
	header.SetMode(0o755)
	entry, err := writer.CreateHeader(header)
	if err != nil {
		return archive{}, err
	}
	if _, err := entry.Write(program.data); err != nil {
		return archive{}, err
	}
	if err := writer.Close(); err != nil {
		return archive{}, err
	}
	hash, err := dirhash.Hash1([]string{program.name}, func(string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(program.data)), nil
	})
	zipped := file{stem + "_" + target.String() + ".zip", data.Bytes()}
	return archive{file: zipped, platform: target, contentHash: hash}, err
}

// newBundle lists the contents' checksums, and signs the list if there is a key.
func newBundle(ctx context.Context, stem string, contents []file, key *signingKey) (bundle, error) {
	byName := func(a, b file) int { return strings.Compare(a.name, b.name) }
	contents = slices.SortedFunc(slices.Values(contents), byName)
	b := bundle{
		contents:  contents,
		sums:      file{name: stem + "_SHA256SUMS"},
		signature: file{name: stem + "_SHA256SUMS" + signatureSuffix},
	}
	for _, f := range contents {
		b.sums.data = fmt.Appendf(b.sums.data, "%s  %s\n", f.sum(), f.name)
	}
	if key == nil {
		return b, nil
	}
	var err error
	b.signature.data, err = key.sign(ctx, b.sums.data)
	if err != nil {
		return bundle{}, fmt.Errorf("signing with key %s: %w", key.id, err)
	}
	return b, nil
}
