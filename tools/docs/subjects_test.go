package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGroupingKeepsEveryAttributeAndItsMode(t *testing.T) {
	t.Parallel()
	const page = "# VM\n## Schema\n\n### Required\n\n- `name` (String) A.\n\n" +
		"### Optional\n\n> **NOTE**: text\n\n- `cpu_cores` (Number) B.\nMore.\n- `vendor_flag` (Boolean) C.\n\n" +
		"### Read-Only\n\n- `id` (String) D.\n\n<a id=\"nestedatt--disks\"></a>\n"
	groups := subjects{{"General": {"name", "id"}}, {"Unused": {"usb"}}, {"Virtual CPUs": {"cpu_*"}}}
	got, err := groupAttributes(page, groups)
	if err != nil {
		t.Fatal(err)
	}
	_, got, _ = strings.Cut(got, "or later.\n\n")
	const want = "- [General](#general)\n- [Virtual CPUs](#virtual-cpus)\n- [Other](#other)\n\n" +
		"### General\n\n- `name` (**Required**, String) A.\n- `id` (**Read-Only**, String) D.\n\n" +
		"### Virtual CPUs\n\n- `cpu_cores` (Number) B.\nMore.\n\n" +
		"### Other\n\n- `vendor_flag` (Boolean) C.\n\n<a id=\"nestedatt--disks\"></a>\n"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if _, err := groupAttributes("# A page in another format", groups); err == nil {
		t.Error("a page without a schema was accepted")
	}
}
