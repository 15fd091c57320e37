package template

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// mark is a word in the comment of a version that was made from an image. The engine chooses a template's
// id, so only this word, which is sent in the create, proves that a version is ours.
type mark struct {
	// key stands for the image, and build for the one attempt that made the version.
	key, build string
}

var markPattern = regexp.MustCompile(` ?virtform-image-([0-9a-f]{16})-([0-9a-f]{8})`)

func markOf(version *api.Template) mark {
	if match := markPattern.FindStringSubmatch(version.GetComment()); match != nil {
		return mark{key: match[1], build: match[2]}
	}
	return mark{}
}

func (m mark) appendTo(comment string) string {
	if m.key == "" {
		return comment
	}
	return engine.WithMarks(comment, []string{"virtform-image-" + m.key + "-" + m.build})
}

func hideMark(template wire.Object) {
	if template.Has("comment") {
		template.Set("comment", markPattern.ReplaceAllString(template.String("comment"), ""))
	}
}

// imageKey returns the key of an image on the configured storage domain.
func imageKey(values tfvalue.Object, identity string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(values.String(imageDomain)) + " " + identity))
	return hex.EncodeToString(sum[:8])
}

// declaredKey returns the key of the configured image, or "" if only its content can tell.
func declaredKey(values tfvalue.Object) string {
	checksum := origin.ChecksumOf(values)
	if checksum.IsZero() || !values.Known(imageDomain) {
		return ""
	}
	return imageKey(values, checksum.String())
}

// family holds the versions that a resource manages, oldest first: the template itself, and the versions
// that were made from images.
type family []*api.Template

func (f family) first(matches func(*api.Template) bool) *api.Template {
	if i := slices.IndexFunc(f, matches); i >= 0 {
		return f[i]
	}
	return nil
}

func (f family) find(id string) *api.Template {
	return f.first(func(version *api.Template) bool { return version.GetID() == id })
}

func (f family) without(version *api.Template) family {
	return slices.DeleteFunc(slices.Clone(f), func(other *api.Template) bool { return other == version })
}

func isBase(version *api.Template) bool { return baseID(version) == version.GetID() }

func baseID(version *api.Template) string {
	return cmp.Or(version.GetVersion().GetBaseTemplate().GetID(), version.GetID())
}

func describe(version *api.Template) string {
	return fmt.Sprintf("version %d of template %q", version.GetVersion().GetVersionNumber(), version.GetName())
}

// versions reads the template that the values identify, and its versions.
func (s *store) versions(ctx context.Context, values tfvalue.Object) (family, error) {
	own, err := engine.Do(ctx, s.client, api.GetTemplate(values.String("id")))
	if err != nil {
		return nil, err
	}
	return s.versionsOf(ctx, own, values)
}

func (s *store) versionsOf(ctx context.Context, own *api.Template, values tfvalue.Object) (family, error) {
	versions := family{own}
	if !isBase(own) || values.Known("vm_id") || values.Known("ova") {
		return versions, nil
	}
	named, err := engine.FindByName(ctx, s.client, api.ListTemplates(), own.GetName())
	if err != nil {
		return nil, err
	}
	for _, version := range named {
		if baseID(version) == own.GetID() && !isBase(version) && markOf(version).key != "" {
			versions = append(versions, version)
		}
	}
	// Only the engine's word about the version itself proves that it is gone. Someone may have edited its comment.
	if id := values.String(latestVersion); id != "" && versions.find(id) == nil {
		latest, err := engine.Do(ctx, s.client, api.GetTemplate(id))
		if engine.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if err == nil {
			versions = append(versions, latest)
		}
	}
	slices.SortFunc(versions, func(a, b *api.Template) int {
		return cmp.Compare(a.GetVersion().GetVersionNumber(), b.GetVersion().GetVersionNumber())
	})
	return versions, nil
}
