package proxmox

import (
	"path"
	"slices"
	"strings"
)

// aptSources holds each node's repositories, in the order of their files' entries.
type aptSources struct{ byNode map[*node][]*repository }

// repository is one entry of a sources file.
type repository struct {
	file, uri, suite, component string
	enabled                     bool
}

// standardRepository is a repository that the API can add by its handle.
type standardRepository struct {
	handle, name string
	repository
}

func init() {
	const sources = "/nodes/{node}/apt/repositories"
	register(routes{
		"GET " + sources:  listRepositories,
		"PUT " + sources:  noData(addRepository),
		"POST " + sources: noData(switchRepository),
	})
}

// setUp adds the repositories of a fresh installation to each node: Debian's and the enterprise ones.
func (a *aptSources) setUp(c *cluster) {
	a.byNode = map[*node][]*repository{}
	standard := c.standardRepositories()
	for _, n := range c.nodes {
		debian := standard[0].repository
		debian.file = c.sourcesFile("debian")
		debian.uri = "http://debian.example/debian"
		debian.component = "main"
		a.byNode[n] = []*repository{&debian}
		for _, s := range standard {
			if s.handle == "enterprise" || s.handle == "ceph-squid-enterprise" {
				a.byNode[n] = append(a.byNode[n], &s.repository)
			}
		}
	}
}

// sourcesFile returns the path of a sources file. Version 9 uses the deb822 format, with one file for each vendor.
func (c *cluster) sourcesFile(name string) string {
	switch {
	case c.majorVersion() >= 9:
		return "/etc/apt/sources.list.d/" + name + ".sources"
	case name == "debian" || name == "proxmox":
		return "/etc/apt/sources.list"
	}
	return "/etc/apt/sources.list.d/" + name + ".list"
}

func (c *cluster) standardRepositories() []standardRepository {
	const paid, free = "https://enterprise.example/debian/", "http://download.example/debian/"
	suite := "trixie"
	testing := "pve-test"
	cephs := []string{"Squid"}
	if c.majorVersion() < 9 {
		suite = "bookworm"
		testing = "pvetest"
		cephs = []string{"Quincy", "Reef", "Squid"}
	}
	var all []standardRepository
	add := func(handle, name, file, uri, component string) {
		all = append(all, standardRepository{handle, name, repository{c.sourcesFile(file), uri, suite, component, true}})
	}
	add("enterprise", "Enterprise", "pve-enterprise", paid+"pve", "pve-enterprise")
	add("no-subscription", "No-Subscription", "proxmox", free+"pve", "pve-no-subscription")
	add("test", "Test", "proxmox", free+"pve", testing)
	for _, name := range cephs {
		ceph := "ceph-" + strings.ToLower(name)
		add(ceph+"-enterprise", "Ceph "+name+" Enterprise", "ceph", paid+ceph, "enterprise")
		add(ceph+"-no-subscription", "Ceph "+name+" No-Subscription", "ceph", free+ceph, "no-subscription")
		add(ceph+"-test", "Ceph "+name+" Test", "ceph", free+ceph, "test")
	}
	return all
}

func (r *request) repositories() []*repository { return stateOf[aptSources](r.cluster).byNode[r.node] }

// configured finds the node's entry for a standard repository, or returns nil.
func (r *request) configured(s standardRepository) *repository {
	for _, entry := range r.repositories() {
		if entry.uri == s.uri && entry.component == s.component {
			return entry
		}
	}
	return nil
}

func (r *request) repositoriesByFile() map[string][]*repository {
	files := map[string][]*repository{}
	for _, entry := range r.repositories() {
		files[entry.file] = append(files[entry.file], entry)
	}
	return files
}

func (r *request) repositoriesDigest() string {
	var entries []repository
	for _, entry := range r.repositories() {
		entries = append(entries, *entry)
	}
	return digestOf(entries)
}

func listRepositories(r *request) (any, error) {
	files := []object{}
	standard := []object{}
	byFile := r.repositoriesByFile()
	for _, file := range sortedKeys(byFile) {
		fileType := strings.TrimPrefix(path.Ext(file), ".")
		entries := []object{}
		for _, entry := range byFile[file] {
			entries = append(entries, object{
				"Types": []string{"deb"}, "URIs": []string{entry.uri}, "Suites": []string{entry.suite},
				"Components": []string{entry.component},
				"FileType":   fileType, "Enabled": boolToInt(entry.enabled),
			})
		}
		files = append(files, object{"path": file, "file-type": fileType, "repositories": entries})
	}
	for _, s := range r.standardRepositories() {
		row := object{"handle": s.handle, "name": s.name, "description": "The " + s.name + " repository."}
		if entry := r.configured(s); entry != nil {
			row["status"] = boolToInt(entry.enabled)
		}
		standard = append(standard, row)
	}
	return object{
		"files": files, "standard-repos": standard, "errors": []object{}, "infos": []object{},
		"digest": r.repositoriesDigest(),
	}, nil
}

// addRepository adds a standard repository, or enables it if it is already configured.
func addRepository(r *request) error {
	standard := r.standardRepositories()
	i := slices.IndexFunc(standard, func(s standardRepository) bool { return s.handle == r.params["handle"] })
	if i < 0 {
		return failf("unknown repository handle '%s'", r.params["handle"])
	}
	if err := checkDigest(r.params["digest"], r.repositoriesDigest()); err != nil {
		return err
	}
	if entry := r.configured(standard[i]); entry != nil {
		entry.enabled = true
	} else {
		stateOf[aptSources](r.cluster).byNode[r.node] = append(r.repositories(), &standard[i].repository)
	}
	return nil
}

func switchRepository(r *request) error {
	entries := r.repositoriesByFile()[r.params["path"]]
	position := r.params.number("index")
	switch err := checkDigest(r.params["digest"], r.repositoriesDigest()); {
	case err != nil:
		return err
	case entries == nil:
		return failf("invalid path - %s", r.params["path"])
	case position < 0 || position >= len(entries):
		return failf("invalid index - %d", position)
	}
	entries[position].enabled = r.params.flagOr("enabled", entries[position].enabled)
	return nil
}
