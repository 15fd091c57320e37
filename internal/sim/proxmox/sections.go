package proxmox

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// sections is one of the engine's section files: the settings of each object, by id.
type sections map[string]values

// sectionsAt returns the file behind a collection's path. It starts empty.
func (c *cluster) sectionsAt(path string) sections {
	if c.configs[path] == nil {
		c.configs[path] = sections{}
	}
	return c.configs[path]
}

func (s sections) clone() sections {
	copied := make(sections, len(s))
	for id, settings := range s {
		copied[id] = settings.clone()
	}
	return copied
}

// sectionConfig serves list, read, create, update and delete for a section file, with the
// delete and digest parameters. Only path, idParam, missing and duplicate must be set.
type sectionConfig struct {
	// path is the collection's path, and idParam names the id below it and in a create.
	path, idParam string
	// missing and duplicate are the engine's messages, with {} for the id.
	missing, duplicate string
	// failure is the prefix of a write's errors, with {} for create, update or delete.
	failure string
	// types lists the options of each type, separated by spaces. A required option ends in "!", or in "!!" if
	// it also cannot change after creation. If types is nil, any option is accepted.
	types map[string]string
	// secrets lists the options that are stored but never returned.
	secrets []string

	// idOf turns the id parameter into the stored id, where they differ.
	idOf func(r *request) string
	// permit checks the permissions that the API schema does not declare. It runs for every operation but the listing.
	permit func(r *request, id string, write bool) error
	// visible filters the listing.
	visible func(r *request, id string, settings values) bool
	// guard can refuse any write before it starts.
	guard func(r *request) error
	// check can reject or modify next before it is stored. On creation, old is nil.
	check func(r *request, id string, old, next values) error
	// remove can refuse a deletion, or clean up for it.
	remove func(r *request, id string, old values) error
	// view can modify a row before it is returned.
	view func(r *request, id string, settings values, row object)
	// source returns the file that reads use, if that is not always the stored one.
	source func(r *request) sections
}

// routes returns the five endpoints. The caller may replace or remove some before it registers them.
func (s *sectionConfig) routes() routes {
	item := s.path + "/{" + s.idParam + "}"
	return routes{
		"GET " + s.path:  s.list,
		"GET " + item:    s.read,
		"POST " + s.path: s.writeHandler("create", s.create),
		"PUT " + item:    s.writeHandler("update", s.update),
		"DELETE " + item: s.writeHandler("delete", s.delete),
	}
}

func fillTemplate(template, text string) string { return strings.ReplaceAll(template, "{}", text) }

func (s *sectionConfig) shown(r *request) sections {
	if s.source != nil {
		return s.source(r)
	}
	return r.sectionsAt(s.path)
}

func (s *sectionConfig) identify(r *request, write bool) (string, error) {
	id := r.params[s.idParam]
	if s.idOf != nil {
		id = s.idOf(r)
	}
	if s.permit == nil {
		return id, nil
	}
	return id, s.permit(r, id, write)
}

func (s *sectionConfig) row(r *request, id string, settings values, digest string) object {
	row := settings.without(s.secrets...).typed(r.api.Operation("POST " + s.path).Params)
	row[s.idParam] = id
	row["digest"] = digest
	if s.view != nil {
		s.view(r, id, settings, row)
	}
	return row
}

func (s *sectionConfig) list(r *request) (any, error) {
	file, rows := s.shown(r), []object{}
	digest := digestOf(r.sectionsAt(s.path))
	for _, id := range sortedKeys(file) {
		settings := file[id]
		matchesType := cmp.Or(r.params["type"], settings["type"]) == settings["type"]
		if matchesType && (s.visible == nil || s.visible(r, id, settings)) {
			rows = append(rows, s.row(r, id, settings, digest))
		}
	}
	return rows, nil
}

func (s *sectionConfig) read(r *request) (any, error) {
	id, err := s.identify(r, false)
	if err != nil {
		return nil, err
	}
	settings := s.shown(r)[id]
	if settings == nil {
		return nil, failf("%s", fillTemplate(s.missing, id))
	}
	return s.row(r, id, settings, digestOf(r.sectionsAt(s.path))), nil
}

func (s *sectionConfig) writeHandler(verb string, write func(r *request, id string, file sections) error) handler {
	return func(r *request) (any, error) {
		id, err := s.identify(r, true)
		if err != nil {
			return nil, err
		}
		file := r.sectionsAt(s.path)
		if s.guard != nil {
			err = s.guard(r)
		}
		if err == nil {
			err = checkDigest(r.params["digest"], digestOf(file))
		}
		if err == nil && verb != "create" && file[id] == nil {
			err = failf("%s", fillTemplate(s.missing, id))
		}
		if err == nil {
			err = write(r, id, file)
		}
		return nil, prefixError(fillTemplate(s.failure, verb), err)
	}
}

func (s *sectionConfig) given(r *request) values {
	return r.params.without(s.idParam, "digest", "delete", "lock-token")
}

func (s *sectionConfig) create(r *request, id string, file sections) error {
	if file[id] != nil {
		return failf("%s", fillTemplate(s.duplicate, id))
	}
	next := values{}
	next.merge(s.given(r))
	return s.store(r, id, file, next)
}

func (s *sectionConfig) update(r *request, id string, file sections) error {
	given := s.given(r)
	options := s.optionsOf(file[id]["type"])
	for _, key := range r.params.list("delete") {
		switch suffix, known := options[key]; {
		case s.types != nil && !known && !s.isUnmodelled(r, key):
			return failf("no such option '%s'", key)
		case suffix != "":
			return failf("unable to delete required option '%s'", key)
		case given.has(key):
			return failf("cannot set and delete property '%s' at the same time!", key)
		}
	}
	for _, key := range given.keys() {
		if options[key] == "!!" {
			return failf("can't change value of fixed parameter '%s'", key)
		}
	}
	next := file[id].without(r.params.list("delete")...)
	next.merge(given)
	return s.store(r, id, file, next)
}

// optionsOf maps each option of a type to its suffix: "", "!" or "!!".
func (s *sectionConfig) optionsOf(kind string) values {
	options := values{}
	for option := range strings.FieldsSeq(s.types[kind]) {
		name := strings.TrimRight(option, "!")
		options[name] = option[len(name):]
	}
	return options
}

// isUnmodelled reports whether the option comes from a newer engine version. Every type accepts such an option.
func (s *sectionConfig) isUnmodelled(r *request, key string) bool {
	return r.api.IsUnmodelled("POST "+s.path, key) || r.api.IsUnmodelled("PUT "+s.path+"/{"+s.idParam+"}", key)
}

func (s *sectionConfig) store(r *request, id string, file sections, next values) error {
	if err := s.checkOptions(r, next); err != nil {
		return err
	}
	if s.check != nil {
		if err := s.check(r, id, maps.Clone(file[id]), next); err != nil {
			return err
		}
	}
	file[id] = next
	return nil
}

func (s *sectionConfig) checkOptions(r *request, settings values) error {
	if s.types == nil {
		return nil
	}
	if !slices.Contains(sortedKeys(s.types), settings["type"]) {
		return notModelled("type '" + settings["type"] + "'")
	}
	options := s.optionsOf(settings["type"])
	for _, key := range settings.without("type").keys() {
		if !options.has(key) && !s.isUnmodelled(r, key) {
			return failf("unexpected property '%s'", key)
		}
	}
	for _, key := range options.keys() {
		if options[key] != "" && !settings.has(key) {
			return failf("missing value for required option '%s'", key)
		}
	}
	return nil
}

func (s *sectionConfig) delete(r *request, id string, file sections) error {
	if s.remove != nil {
		if err := s.remove(r, id, file[id]); err != nil {
			return err
		}
	}
	delete(file, id)
	return nil
}
