package change_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/effect/change"
)

const jsonChange = `{
	"actions": %s,
	"before": {
		"id": "100",
		"planned_effects": {"stop": [{"id": "100"}]},
		"destroy_effects": [{"kind": "delete_data", "id": "lvm:vm-100-disk-0", "name": "disk", "size": 4294967296}]
	},
	"after": {"planned_effects": {"restart": [{"id": "100", "reason": "cpu", "size": null}], "stop": null}},
	"after_unknown": {"planned_effects": {"detach": true, "restart": [{}]}}
}`

func TestEffectsFollowTheActionsOfAJSONPlan(t *testing.T) {
	destroy := effect.List{
		{Kind: effect.DeleteData, ID: "lvm:vm-100-disk-0", Name: "disk", Size: 4 << 30},
		{Kind: effect.Delete, ID: "100"},
	}
	update := effect.List{{Kind: effect.Detach, Possible: true}, {Kind: effect.Restart, ID: "100", Reason: "cpu"}}
	for actions, want := range map[string]effect.List{
		`["no-op"]`:            nil,
		`["forget"]`:           nil,
		`["update"]`:           update,
		`["delete"]`:           destroy,
		`["create", "delete"]`: append(destroy, update...),
	} {
		var planned tfjson.Change
		if err := json.Unmarshal(fmt.Appendf(nil, jsonChange, actions), &planned); err != nil {
			t.Fatal(err)
		}
		got, err := change.FromJSON(&planned)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", actions, err, diff)
		}
	}
}
