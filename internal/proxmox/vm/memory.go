package vm

import (
	"cmp"
	"strconv"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// defaultMemory is the memory in MiB of a VM that has no "memory" key.
const defaultMemory = "512"

// completeMemory lowers an inherited memory.floating to memory.dedicated, because the engine refuses a larger
// value.
func completeMemory(p *driver.Plan) {
	floating := p.Values.Int("memory.floating")
	if p.Config.Null("memory.floating") && floating > 0 && floating > p.Values.Int("memory.dedicated") {
		p.EditBlocks("memory", func(planned, _ tfvalue.Object) { planned["floating"] = planned["dedicated"] })
	}
}

func diffMemory(cs *driver.ChangeSet) {
	if cs.Changes("ivshmem") && cs.Values.Known("memory.shared") && cs.Values.Int("memory.shared") == 0 {
		cs.Remove("ivshmem", "memory.shared") // A name without a size is not a valid value.
	}
	// The value that a new clone inherits is known only during apply.
	if cs.Prior == nil && cs.Changes("memory") && cs.Values.Unknown("memory.floating") {
		dedicated := cmp.Or(cs.After().Text("memory", "current"), defaultMemory)
		limit, _ := strconv.Atoi(dedicated)
		if floating, _ := strconv.Atoi(cs.Current.Settings["balloon"]); floating > limit {
			cs.Edit("balloon").Put("memory.floating", driver.WholeValue, dedicated)
		}
	}
}
