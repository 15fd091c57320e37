package vm

import (
	"cmp"
	"strconv"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// engineMemory is the memory in MiB of a VM that has no "memory" key.
const engineMemory = "512"

// completeMemory lowers an inherited memory.floating to memory.dedicated, because the engine refuses a larger
// value.
func completeMemory(p *driver.Plan) {
	floating := p.Values.Int("memory.floating")
	if p.Config.Null("memory.floating") && floating > 0 && floating > p.Values.Int("memory.dedicated") {
		p.EditBlocks("memory", func(planned, _ tfvalue.Object) { planned["floating"] = planned["dedicated"] })
	}
}

func draftMemory(d *driver.Draft) {
	if d.Changes("ivshmem") && d.Values.Known("memory.shared") && d.Values.Int("memory.shared") == 0 {
		d.Remove("ivshmem", "memory.shared") // A name without a size is not a valid value.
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
