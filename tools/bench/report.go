package main

import (
	"fmt"
	"io"
	"strings"
)

// report prints Markdown tables, so that they can go into the manual as they are.
func report(out io.Writer, fleets []fleet) {
	var text strings.Builder
	text.WriteString("| engine | VMs | provider | command | wall time | requests a VM | kB a VM | provider CPU | " +
		"provider peak |\n" +
		"|---|--:|---|---|--:|--:|--:|--:|--:|\n")
	for _, f := range fleets {
		for i, p := range []phase{f.apply, f.plan, f.destroy} {
			fmt.Fprintf(&text, "| %s | %d | %s | %s | %.2f s | %.2f | %.1f | %.2f s | %d MB |\n",
				f.engine, f.size, f.provider, []string{"apply", "plan", "destroy"}[i],
				p.wall.Seconds(), float64(p.requests)/float64(f.size), float64(p.bytes)/1e3/float64(f.size),
				p.CPU.Seconds(), p.PeakBytes/1e6)
		}
	}
	text.WriteString("\n| engine | VMs | floor | plan / floor | peer / virtform: apply | plan | destroy |\n" +
		"|---|--:|--:|--:|--:|--:|--:|\n")
	ratio := func(a, b phase) string { return fmt.Sprintf("%.2f", a.wall.Seconds()/b.wall.Seconds()) }
	for i, f := range fleets {
		if f.provider != ours {
			continue
		}
		against := "- | - | -"
		if i+1 < len(fleets) && fleets[i+1].provider == peer {
			p := fleets[i+1]
			against = ratio(p.apply, f.apply) + " | " + ratio(p.plan, f.plan) + " | " + ratio(p.destroy, f.destroy)
		}
		fmt.Fprintf(&text, "| %s | %d | %.2f s | %s | %s |\n", f.engine, f.size, f.floor.wall.Seconds(),
			ratio(f.plan, f.floor), against)
	}
	_, _ = io.WriteString(out, text.String())
}
