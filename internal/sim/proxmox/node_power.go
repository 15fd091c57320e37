package proxmox

func init() {
	register(routes{
		"POST /nodes/{node}/status":    noData(shutDownNode),
		"POST /nodes/{node}/wakeonlan": wakeNode,
	})
}

// shutDownNode lets a client take a node down through the API. The node that receives requests cannot be shut
// down, because that would end the simulator.
func shutDownNode(r *request) error {
	if r.node == r.nodes[0] || r.params["command"] != "shutdown" {
		return notModelled("a reboot, or a shutdown of the node that answers,")
	}
	for _, g := range r.guestsInOrder() {
		if g.node == r.node {
			r.powerOff(g, PowerShutdown)
		}
	}
	r.node.down, r.node.downUnnoticed = true, false
	return nil
}

// wakeNode brings a node back, which then starts its guests that have onboot.
func wakeNode(r *request) (any, error) {
	if r.node == r.nodes[0] {
		return nil, failf("'%s' is local node, cannot wake my self!", r.node.name)
	}
	for _, g := range r.guestsInOrder() {
		startsOnBoot := g.config.flag("onboot") && !g.config.flag("template")
		if g.node == r.node && r.node.down && !g.running && startsOnBoot {
			r.asRoot(g).forkStart(g.kind)
		}
	}
	r.node.down = false
	return r.randomMAC(), nil
}
