package model

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/config"
)

func TestANewEntryIsAdoptedWithoutAMark(t *testing.T) {
	t.Parallel()
	doc, err := spec.Read("../../..", "ovirt")
	if err != nil {
		t.Fatal(err)
	}
	p, err := Build("ovirt", &config.Engine{Prefixes: []string{"ovirt_"}, Resources: map[string]*config.Entry{
		"cluster":     {Path: "/clusters", Item: "/clusters/{id}", Attributes: map[string]*config.Attribute{}},
		"cpu_profile": {Path: "/cpuprofiles", Item: "/cpuprofiles/{id}", Attributes: map[string]*config.Attribute{}},
	}}, doc)
	if err != nil {
		t.Fatal(err)
	}
	all, err := p.adoptions(config.Adopt{})
	want := generic.Adoption{Noun: "cpu_profile", File: "other", References: map[string][]generic.Reference{
		"cluster_id": {{Type: "ovirt_cluster", Attribute: "id"}},
	}}
	if diff := cmp.Diff(want, all["ovirt_cpu_profile"]); err != nil || diff != "" {
		t.Error(err, diff)
	}
	marked := func(mark config.AdoptedType) config.Adopt {
		return config.Adopt{Types: map[string]config.AdoptedType{"cluster": mark}}
	}
	for _, marks := range []config.Adopt{
		{Files: map[string][]string{"things": {"nick*"}}},
		{References: map[string][]string{"nick": {"{cluster.id}"}}},
		{References: map[string][]string{"name": {"{nick.id}"}}},
		{References: map[string][]string{"name": {"{cluster.nick}"}}},
		{Types: map[string]config.AdoptedType{"nick": {}}},
		marked(config.AdoptedType{Hide: []string{"nick"}}),
		marked(config.AdoptedType{SameAs: "nick"}),
		marked(config.AdoptedType{LeaveOutIf: map[string]string{"nick=x": "why"}}),
		marked(config.AdoptedType{Secrets: map[string]string{"name": "nick=x"}}),
	} {
		if _, err := p.adoptions(marks); err == nil || !strings.Contains(err.Error(), "nick") {
			t.Errorf("%+v gave %v", marks, err)
		}
	}
}
