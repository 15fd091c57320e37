package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/virtform/virtform/internal/cli/atomicfile"
	"github.com/virtform/virtform/internal/cli/distribution"
)

// The folders of a site. The archives have their own folder, which a server can leave open,
// because init sends its token for the JSON documents but not for the files that they link to.
const (
	filesDir    = "files"
	registryDir = "v1/providers"
	mirrorDir   = "mirror"
)

// site is a folder that a web server offers as a provider registry and as a
// network mirror. Its links are relative, so it works under any host name.
type site struct {
	dir    string
	source distribution.Source
}

func (s site) local(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s site) isSigned() bool {
	signatures, _ := fs.Glob(os.DirFS(s.dir), filesDir+"/*/*"+signatureSuffix) // fails only on a bad pattern
	return len(signatures) > 0
}

// add adds a release to the site. It checks everything before it writes anything. It writes
// the lists of versions last, so that a live site never lists a version whose files are missing.
func (s site) add(rel *release) error {
	var pages, lists []file
	for _, p := range rel.providers {
		files, err := s.newFiles(rel.version, p)
		if err != nil {
			return err
		}
		registry, err := s.registryList(rel.version, p)
		if err != nil {
			return err
		}
		mirror, err := s.mirrorList(rel.version, p)
		if err != nil {
			return err
		}
		downloads, err := s.downloads(rel, p)
		if err != nil {
			return err
		}
		pages = slices.Concat(pages, files, downloads, []file{s.mirrorVersion(rel.version, p)})
		lists = append(lists, registry, mirror)
	}
	services, err := s.discovery()
	if err != nil {
		return err
	}
	for _, f := range slices.Concat(pages, lists, []file{services}) {
		if err := atomicfile.Write(s.local(f.name), f.data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func stored(version string, f file) string { return path.Join(filesDir, version, f.name) }

// link returns the URL of target, relative to page.
func link(page, target string) string {
	return strings.Repeat("../", strings.Count(page, "/")) + target
}

// newFiles returns those of a provider's files that the site lacks.
func (s site) newFiles(version string, p provider) ([]file, error) {
	var files []file
	for _, f := range p.files() {
		old, err := os.ReadFile(s.local(stored(version, f)))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			files = append(files, file{stored(version, f), f.data})
		case err != nil:
			return nil, err
		case f.name == p.signature.name: // signatures of the same bytes differ by their date
		case !bytes.Equal(old, f.data):
			return nil, fmt.Errorf("%s already has version %s with another %s, "+
				"and users' lock files hold its checksum; release under a new VERSION (nothing was changed)",
				s.dir, version, f.name)
		}
	}
	return files, nil
}

// read decodes one of the site's documents. If the document does not exist, into is left unchanged.
func (s site) read(name string, into any) error {
	data, err := os.ReadFile(s.local(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged (%w); restore it (nothing was changed)", s.local(name), err)
	}
	return nil
}

// discovery returns the service discovery document. It keeps any other services that the host
// already announces, such as a module registry.
func (s site) discovery() (file, error) {
	const name = ".well-known/terraform.json"
	services := discovery{}
	if err := s.read(name, &services); err != nil {
		return file{}, err
	}
	services["providers.v1"] = json.RawMessage(`"/` + registryDir + `/"`)
	return file{name, jsonOf(services)}, nil
}

func (s site) registryList(version string, p provider) (file, error) {
	name := path.Join(registryDir, s.source.Namespace, p.name, "versions")
	var list versionList
	if err := s.read(name, &list); err != nil {
		return file{}, err
	}
	entry := listedVersion{Version: version, Protocols: []string{protocol}}
	for _, a := range p.archives {
		entry.Platforms = append(entry.Platforms, a.platform)
	}
	list.Versions = slices.DeleteFunc(list.Versions, func(v listedVersion) bool { return v.Version == version })
	list.Versions = append(list.Versions, entry)
	slices.SortFunc(list.Versions, func(a, b listedVersion) int {
		return semver.Compare("v"+a.Version, "v"+b.Version)
	})
	return file{name, jsonOf(list)}, nil
}

// downloads returns the registry's page for each platform. If the site already has a signature
// for this version, the pages name the key that made it.
func (s site) downloads(rel *release, p provider) ([]file, error) {
	keyPath := stored(rel.version, file{name: distribution.Package(p.name) + "_" + rel.version + "_keys.json"})
	keys := keyList{Keys: []publicKey{}}
	if err := s.read(keyPath, &keys); err != nil {
		return nil, err
	}
	var pages []file
	if len(keys.Keys) == 0 && rel.key != nil {
		keys.Keys = []publicKey{{ID: rel.key.id, Armor: rel.key.public}}
		pages = append(pages, file{keyPath, jsonOf(keys)})
	}
	dir := path.Join(registryDir, s.source.Namespace, p.name, rel.version, "download")
	for _, a := range p.archives {
		name := path.Join(dir, a.platform.OS, a.platform.Arch)
		pages = append(pages, file{name, jsonOf(download{
			platform: a.platform, Protocols: []string{protocol}, Filename: a.name, Sum: a.sum(), SigningKeys: keys,
			URL:          link(name, stored(rel.version, a.file)),
			SumsURL:      link(name, stored(rel.version, p.sums)),
			SignatureURL: link(name, stored(rel.version, p.signature)),
		})})
	}
	return pages, nil
}

func (s site) mirrorList(version string, p provider) (file, error) {
	name := path.Join(mirrorDir, s.source.Address(p.name), "index.json")
	index := mirrorIndex{Versions: map[string]struct{}{}}
	if err := s.read(name, &index); err != nil {
		return file{}, err
	}
	index.Versions[version] = struct{}{}
	return file{name, jsonOf(index)}, nil
}

func (s site) mirrorVersion(version string, p provider) file {
	name := path.Join(mirrorDir, s.source.Address(p.name), version+".json")
	page := mirrorVersion{Archives: map[string]mirrorArchive{}}
	for _, a := range p.archives {
		page.Archives[a.platform.String()] = mirrorArchive{
			URL: link(name, stored(version, a.file)), Hashes: []string{a.contentHash, "zh:" + a.sum()},
		}
	}
	return file{name, jsonOf(page)}
}
