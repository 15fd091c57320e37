package vm

import (
	"testing"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestADeletedDiskThatComesBackIllegalIsNotUsed(t *testing.T) {
	t.Parallel()
	doc, err := wire.Decode([]byte(`{"disk_attachments": {"disk_attachment": [
		{"id": "old", "active": "false", "disk": {"id": "old", "alias": "web_data", "status": "illegal"}}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	private := &privateState{Seen: true, Disks: []Disk{{ID: "old", Key: "data", Presence: deleted}}}
	disks, err := readDisks(t.Context(), nil, doc, private, addedOutside)
	if err != nil {
		t.Fatal(err)
	}
	have := VM{Disks: disks}
	want := Desired{Name: "web", Disks: map[string]DiskSpec{"data": {Size: some[int64](1 << 30)}}}
	all, err := Steps(have, want)
	if err != nil || len(all) != 2 || !all.Effects().Permits(effect.Detach, "old") || all[1].Name != `make disks["data"]` {
		t.Errorf("got the steps %+v and %v, want the illegal disk detached and a new one made", all, err)
	}
}
