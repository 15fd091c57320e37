package vm

import (
	"cmp"
	"strconv"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// engineMemory is what a VM has without the key, in MiB.
const engineMemory = "512"

// completeMemory lowers an inherited floating to fit dedicated, as the engine demands.
func completeMemory(p *driver.Plan) {
	floating := p.Values.Int("memory.floating")
	if p.Config.Null("memory.floating") && floating > 0 && floating > p.Values.Int("memory.dedicated") {
		p.EditBlocks("memory", func(planned, _ tfvalue.Object) { planned["floating"] = planned["dedicated"] })
	}
}

func draftMemory(d *driver.Draft) {
	if d.Changes("ivshmem") && d.Values.Known("memory.shared") && d.Values.Int("memory.shared") == 0 {
		d.Remove("ivshmem", "memory.shared") // its name alone is no valid value
	}
	// What a new clone inherits is known only now.
	if d.Prior == nil && d.Changes("memory") && d.Values.Unknown("memory.floating") {
		dedicated := cmp.Or(d.After().Text("memory", "current"), engineMemory)
		limit, _ := strconv.Atoi(dedicated)
		if floating, _ := strconv.Atoi(d.Have.Config["balloon"]); floating > limit {
			d.Edit("balloon").Put("memory.floating", driver.Whole, dedicated)
		}
	}
}
