package generic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// ErrUnsupported means that the engine's version does not have a type.
var ErrUnsupported = errors.New("this version of the engine lacks the type")

// Searcher is a provider that can find and identify the objects of its importable types.
type Searcher interface {
	// Importable lists the types that can be imported.
	Importable() []*Definition
	// Identity returns the identity of the resource type with this name or alias, or nil if it has none.
	Identity(typeName string) *Identity
	// NewSearch returns a function whose calls share the listings that they read.
	NewSearch(Engine) FindFunc
}

// FindFunc lists a type's objects that pass a filter. If only some listings fail, it returns the objects of the
// others together with the error. It is safe for concurrent use.
type FindFunc func(context.Context, *Definition, Filter) ([]Found, error)

// Found is an object that can be imported.
type Found struct {
	ImportID string
	// Name is what a person calls the object. Parent names the objects that it is part of, and may be empty.
	Name, Parent string
	// BuiltIn is true for an object that the engine or its installer made, and for settings that nobody has set.
	BuiltIn bool
	// Tags is certain to be set only if the filter has tags.
	Tags []string
	// Values holds the attributes of the import id, and those that a filter can name.
	Values tfvalue.Object
}

// Filter selects objects. The zero value selects all.
type Filter struct {
	// NamePattern is a pattern for [MatchName].
	NamePattern string
	// Tags lists tags that an object must all have.
	Tags []string
	// Values holds the attributes that an object must have. A parent may be given by its name.
	Values tfvalue.Object
}

// Discovery tells how a provider's objects are found, where that does not follow from the generated types.
type Discovery[E Engine] struct {
	// Finders has an entry for each type that is not plain to find. Other types need none.
	Finders map[*Definition]Finder[E]
	// Collections holds the path that lists the values of a path's attribute, unless that is simply the part of
	// the path before the attribute.
	Collections map[string]Template
	// Batches maps the path of a listing below a parent to an operation that lists all parents together with
	// those objects. The operation's List is where each parent holds them.
	Batches map[Template]*Operation
	// EmptyOn lists the errors of a listing that mean that there are no such objects.
	EmptyOn []error
	// Place is the attribute that says where an object is; see [Finder.Locate].
	Place string
	// IsID reports whether text has the form of an id. If it is set, any other text in an import id is a name.
	IsID func(text string) bool
}

// Finder holds what is particular about finding one type's objects. Every field is optional.
type Finder[E Engine] struct {
	// Forms replaces [Type.Import], for a type whose overlay parses the import id.
	Forms []Template
	// Locate returns the value of [Discovery.Place] for an identity, or "" if it needs none. The attribute is
	// then no part of the identity, which therefore stays the same when the object moves.
	Locate func(ctx context.Context, engine E, identity tfvalue.Object) (string, error)

	// Path says that there is one object for each of the parents that it names.
	Path Template
	// List replaces the search of the type's paths.
	List func(context.Context, *Search[E]) ([]Candidate, error)
	// Read is true if each candidate must be read to learn whether it exists. That also replaces its document.
	Read bool
	// Name returns the name of an object whose document has none.
	Name func(context.Context, *Search[E], Candidate) string
	// Keep reports whether a candidate is worth listing, and BuiltIn sets [Found.BuiltIn].
	Keep, BuiltIn func(Candidate) bool

	// By lists more attributes that a filter can name.
	By []string
	// Tagged is true if List sets the objects' tags.
	Tagged bool
}

// Candidate is an object, or the parent of some, while it is being found.
type Candidate struct {
	Found
	// Doc is the object's entry in the engine's listing. It is shared, and must not be changed.
	Doc wire.Object
	// names holds the name of the object that each attribute in Values refers to.
	names map[string]string
}

// Child returns a candidate that is part of c, and has its values together with the given ones.
func (c Candidate) Child(name string, doc wire.Object, values tfvalue.Object) Candidate {
	child := Candidate{Doc: doc, names: map[string]string{}}
	child.Name = name
	child.Parent = joinNames(c.Parent, c.Name)
	child.Values = tfvalue.Object{}
	maps.Copy(child.names, c.names)
	maps.Copy(child.Values, c.Values)
	maps.Copy(child.Values, values)
	return child
}

// DisplayName returns the object's name after those of its parents.
func (f Found) DisplayName() string { return joinNames(f.Parent, f.Name) }

func joinNames(parent, name string) string {
	if parent == "" || name == "" {
		return parent + name
	}
	return parent + "/" + name
}

// Importable implements [Searcher].
func (p *Provider[E]) Importable() []*Definition {
	return slices.DeleteFunc(slices.Clone(p.Catalog.Resources), func(d *Definition) bool {
		return p.Discovery.identity(d) == nil
	})
}

// NewSearch implements [Searcher].
func (p *Provider[E]) NewSearch(engine Engine) FindFunc {
	client, _ := engine.(E)
	listings := &listingCache{MaxAge: transport.Forever}
	return func(ctx context.Context, d *Definition, filter Filter) ([]Found, error) {
		s := p.newSearch(client, d, listings)
		s.Filter = filter
		return s.find(ctx)
	}
}

func (s *Search[E]) find(ctx context.Context) ([]Found, error) {
	if s.identity == nil {
		return nil, fmt.Errorf("%s cannot be imported", s.Type.Name)
	}
	if err := s.checkVersion(ctx); err != nil {
		return nil, err
	}
	candidates, err := s.candidates(ctx)
	var found []Found
	for _, c := range candidates {
		kept := s.finder.Keep == nil || s.finder.Keep(c)
		if kept && s.Filter.passes(c) {
			c.BuiltIn = c.BuiltIn || s.finder.BuiltIn != nil && s.finder.BuiltIn(c)
			found = append(found, c.Found)
		}
	}
	return found, err
}

func (s *Search[E]) checkVersion(ctx context.Context) error {
	if s.Type.Versions == nil {
		return nil
	}
	support, err := s.Type.Support(ctx, s.Engine)
	if support.known && !slices.Contains(s.Type.Versions, support.versions[0]) {
		return fmt.Errorf("%w: it needs version %s", ErrUnsupported, strings.Join(s.Type.Versions, " or "))
	}
	return err
}

// candidates returns the type's objects in order, each with its name and import id. The filter has only been
// used to save requests.
func (s *Search[E]) candidates(ctx context.Context) ([]Candidate, error) {
	all, err := s.listType(ctx)
	if s.finder.Read {
		var readErr error
		all, readErr = s.Each(ctx, all, s.read)
		err = errors.Join(err, readErr)
	}
	for i := range all {
		c := &all[i]
		if s.finder.Name != nil {
			c.Name = s.finder.Name(ctx, s, *c)
		}
		form := mostSpecific(s.identity.forms, c.Values)
		c.ImportID, _ = form.Expand(c.Values)
		c.nameOwnAttributes(form.Names())
	}
	slices.SortFunc(all, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(a.Parent, b.Parent), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ImportID, b.ImportID))
	})
	return all, err
}

// nameOwnAttributes makes the candidate's name stand for those attributes of its import id that are not a
// parent's. Without a name, it is called by the last attribute.
func (c *Candidate) nameOwnAttributes(attributes []string) {
	if c.Name == "" && len(attributes) > 0 {
		c.Name = c.Values.String(attributes[len(attributes)-1])
	}
	for _, name := range attributes {
		if _, isParent := c.names[name]; !isParent && c.names != nil {
			c.names[name] = c.Name
		}
	}
}

// excludes reports whether the candidate has another value than the filter asks for.
func (f Filter) excludes(c Candidate) bool {
	for name := range c.Values {
		wanted := f.Values.String(name)
		if f.Values.Known(name) && c.Values.String(name) != wanted && (wanted == "" || c.names[name] != wanted) {
			return true
		}
	}
	return false
}

func (f Filter) passes(c Candidate) bool {
	for name := range f.Values {
		if f.Values.Known(name) && !c.Values.Known(name) {
			return false
		}
	}
	return !f.excludes(c) && MatchName(f.NamePattern, c.Name) && HasTags(c.Tags, f.Tags)
}
