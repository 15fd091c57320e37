package engine

import "testing"

func TestByDNSANodesNameIsItsAddressUnlessABlockGivesOne(t *testing.T) {
	t.Parallel()
	c := &Client{cluster: &cluster{config: Config{SSH: SSHConfig{ByDNS: true, Nodes: map[string]SSHNode{
		"pve2": {Port: 2222},
		"pve3": {Host: "[fd00::3]", Port: 22},
	}}}}}
	for node, want := range map[string]string{"pve1": "pve1:22", "pve2": "pve2:2222", "pve3": "[fd00::3]:22"} {
		if got, err := c.sshAddress(t.Context(), node); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", node, got, err, want)
		}
	}
}
