package api

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSignatures(t *testing.T) {
	t.Parallel()
	if !SignatureOf("PostNodeQemuClone").Task || SignatureOf("PostNodeStorageContent").Task ||
		SignatureOf("Unknown").ID != "" {
		t.Error("a clone answers a task, a new volume its id, and an unknown operation has no signature")
	}
	update := SignatureOf("PutNodeQemuConfig").Parameters
	find := func(members Members, name string) Member {
		member, _ := members.Find(name)
		return member
	}
	for _, c := range []struct{ got, want Member }{
		{find(update, "tags"), Member{Name: "tags", List: true}},
		{find(update, "onboot"), Member{Name: "onboot", Kind: Boolean}},
		{find(update, "vmid"), Member{}},
		{find(update, "net"), Member{}},
		{find(find(update, "net12").Keys, "virtio"), Member{Name: "virtio", Alias: "macaddr", KeyAlias: "model"}},
		{find(find(update, "efidisk0").Keys, "file"), Member{Name: "file", Required: true, DefaultKey: true}},
		{find(find(SignatureOf("GetNodeQemuConfig").Answer, "ipconfig0").Keys, "gw"), Member{Name: "gw"}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Error(diff)
		}
	}
}
