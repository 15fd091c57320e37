package ovirt

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const unlimited = math.MaxInt32

// searchFields are the fields that a search may name. Each returns an object's values.
type searchFields map[string]func(*object) []string

func valueAt(path string) func(*object) []string {
	return func(o *object) []string { return []string{o.str(path)} }
}

func nameOfLinked(path string, k *kind) func(*object) []string {
	return func(o *object) []string { return namesOf(o.engine.findAll(k, []doc{o.sub(path)})) }
}

func dataCenterName(o *object) []string {
	if dataCenter := o.dataCenter(); dataCenter != nil {
		return []string{dataCenter.name()}
	}
	return nil
}

// commonFields adds the fields that every searchable inventory type has.
func commonFields(fields searchFields) searchFields {
	for _, name := range []string{"id", "name", "description", "comment", "status"} {
		if fields[name] == nil {
			fields[name] = valueAt(name)
		}
	}
	return fields
}

// indexedFields lists the search fields that the index can look up without reading the whole collection.
var indexedFields = map[*kind]map[string]string{
	vms:    {"name": "name", "id": "id"},
	disks:  {"name": "name", "alias": "name", "id": "id"},
	jobs:   {"correlation_id": "_correlation_id"},
	events: {"correlation_id": "correlation_id", "event_vm": "vm.name", "vm.name": "vm.name", "vm.id": "vm.id"},
}

// query is a parsed search. An object matches if it meets all the conditions of any one alternative.
type query struct {
	alternatives [][]condition
	sortBy       func(*object) []string
	descending   bool
	page         int
}

type condition struct {
	field, operator, value string
	values                 func(*object) []string
	pattern                *regexp.Regexp
}

// search lists a collection. An invalid query finds nothing and is not an error.
func (c *call) search(p endpoint, text string, limit int) []*object {
	q := query{page: 1}
	if p.search != nil && !q.parse(text, p.search, c.boolParameter("case_sensitive", false)) {
		return nil
	}
	found := filter(c.candidates(p, q), func(o *object) bool { return q.matches(o) && c.canSee(p.collection, o) })
	switch {
	case p.kind == events:
		from, _ := strconv.ParseInt(c.query.Get("from"), 10, 64) // absent is zero
		found = filter(found, func(event *object) bool { return event.num("index") > from })
		slices.Reverse(found)
	case p.search != nil:
		slices.SortStableFunc(found, func(a, b *object) int { return strings.Compare(a.name(), b.name()) })
	}
	q.sort(found)
	start := min(len(found), (q.page-1)*limit)
	return found[start:min(len(found), start+limit)]
}

// candidates returns the objects that may match, from the index if every alternative can use it.
func (c *call) candidates(p endpoint, q query) []*object {
	if len(q.alternatives) == 0 || p.list != nil {
		return p.members(c, p.parent)
	}
	var found []*object
	for _, conditions := range q.alternatives {
		i := slices.IndexFunc(conditions, func(cond condition) bool {
			return indexedFields[p.kind][cond.field] != "" && cond.operator == "=" && !strings.Contains(cond.value, "*")
		})
		if i < 0 {
			return p.members(c, p.parent)
		}
		matches := c.where(p.kind, indexedFields[p.kind][conditions[i].field], conditions[i].value)
		found = append(found, filter(matches, func(o *object) bool { return !slices.Contains(found, o) })...)
	}
	return found
}

var (
	searchTail = regexp.MustCompile(
		`(?i)(?:(?:^|\s+)sortby\s+(\S+)(?:\s+(asc|desc))?)?(?:(?:^|\s+)page\s+([1-9]\d{0,8}))?$`)
	searchTerm = regexp.MustCompile(
		`^(?:(?i:(and|or))\s+)?(?:([\w.]+)\s*(!=|>=|<=|=|<|>)\s*)?("[^"]*"|[^\s"=<>!()]+)(?:\s+|$)`)
)

// parse reports whether the text is a valid search.
func (q *query) parse(text string, fields searchFields, caseSensitive bool) bool {
	text = strings.TrimSpace(text)
	if strings.ContainsAny(text, "';") || strings.HasSuffix(text, `\`) {
		return false
	}
	tail := searchTail.FindStringSubmatch(text)
	q.sortBy = fields[strings.ToLower(tail[1])]
	q.descending = strings.EqualFold(tail[2], "desc")
	if tail[1] != "" && q.sortBy == nil {
		return false
	}
	q.page, _ = strconv.Atoi(cmp.Or(tail[3], "1")) // the pattern admits digits alone
	for text = strings.TrimSuffix(text, tail[0]); text != ""; {
		term := searchTerm.FindStringSubmatch(text)
		if term == nil {
			return false
		}
		cond := newCondition(term[2], term[3], strings.Trim(term[4], `"`), caseSensitive)
		cond.values = fields[cond.field]
		if cond.values == nil {
			return false
		}
		if len(q.alternatives) == 0 || strings.EqualFold(term[1], "or") {
			q.alternatives = append(q.alternatives, nil)
		}
		last := len(q.alternatives) - 1
		q.alternatives[last] = append(q.alternatives[last], cond)
		text = text[len(term[0]):]
	}
	return true
}

func newCondition(field, operator, value string, caseSensitive bool) condition {
	if field == "" { // a bare word is free text
		field, operator, value = "name", "=", "*"+value+"*"
	}
	pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(value, "?")), `\*`, ".*") + "$"
	if !caseSensitive {
		pattern = "(?i)" + pattern
	}
	return condition{field: strings.ToLower(field), operator: operator, value: value, pattern: regexp.MustCompile(pattern)}
}

func (q *query) matches(o *object) bool {
	return len(q.alternatives) == 0 || slices.ContainsFunc(q.alternatives, func(conditions []condition) bool {
		return !slices.ContainsFunc(conditions, func(cond condition) bool { return !cond.holds(o) })
	})
}

func (cond condition) holds(o *object) bool {
	values := cond.values(o)
	if cond.operator == "=" || cond.operator == "!=" {
		return slices.ContainsFunc(values, cond.pattern.MatchString) == (cond.operator == "=")
	}
	return slices.ContainsFunc(values, func(value string) bool {
		return strings.ContainsRune(cond.operator, rune("<=>"[compareValues(value, cond.value)+1]))
	})
}

func (q *query) sort(objects []*object) {
	if q.sortBy == nil {
		return
	}
	slices.SortStableFunc(objects, func(a, b *object) int {
		if q.descending {
			a, b = b, a
		}
		return slices.CompareFunc(q.sortBy(a), q.sortBy(b), compareValues)
	})
}

// compareValues orders numbers by size, severities by rank and the rest as text.
func compareValues(a, b string) int {
	x, errA := strconv.ParseInt(a, 10, 64)
	y, errB := strconv.ParseInt(b, 10, 64)
	if errA == nil && errB == nil {
		return cmp.Compare(x, y)
	}
	if i, j := slices.Index(severities, a), slices.Index(severities, b); i >= 0 && j >= 0 {
		return cmp.Compare(i, j)
	}
	return strings.Compare(a, b)
}
