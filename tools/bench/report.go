package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// report prints Markdown tables, so that they can go into the manual as they are.
func report(out io.Writer, fleets []fleet) {
	var text strings.Builder
	reportCommands(&text, fleets)
	text.WriteString("\n")
	reportRatios(&text, fleets)
	_, _ = io.WriteString(out, text.String())
}

const setupHeader = "| engine | VMs | tasks | parallelism |"

func (s setup) cells() string {
	return fmt.Sprintf("| %s | %d | %s | %d |", s.engine, s.size, s.speed.task, s.parallelism)
}

func reportCommands(text *strings.Builder, fleets []fleet) {
	text.WriteString(setupHeader + " provider | command | wall time | requests a VM | kB a VM | tofu CPU | " +
		"provider CPU | provider peak |\n|---|--:|--:|--:|---|---|--:|--:|--:|--:|--:|--:|\n")
	for _, f := range fleets {
		for _, command := range []struct {
			name string
			phase
		}{
			{"adopt", f.adopt}, {"apply", f.apply}, {"first plan", f.firstPlan}, {"plan", f.plan}, {"floor", f.floor},
			{"destroy", f.destroy},
		} {
			if command.wall == 0 {
				continue
			}
			size := float64(f.size)
			fmt.Fprintf(text, "%s %s | %s | %s | %.2f | %.1f | %s | %s | %d MB |\n",
				f.cells(), f.provider, command.name, seconds(command.wall), float64(command.requests)/size,
				float64(command.bytes)/1e3/size, seconds(command.coreCPU), seconds(command.CPU), command.PeakBytes/1e6)
		}
	}
}

func reportRatios(text *strings.Builder, fleets []fleet) {
	text.WriteString(setupHeader + " limit | apply / limit | from the first write / limit | floor | plan / floor | " +
		"peer / virtform: apply | first plan | plan | destroy |\n|---|" + strings.Repeat("--:|", 12) + "\n")
	for _, f := range fleets {
		if f.provider != ours {
			continue
		}
		var other fleet
		if i := slices.IndexFunc(fleets, func(p fleet) bool { return p.setup == f.setup && p.provider == peer }); i >= 0 {
			other = fleets[i]
		}
		var limit time.Duration
		if !f.adopted {
			limit = f.limit()
		}
		cells := []string{
			seconds(limit), ratio(f.apply.wall, limit), ratio(f.apply.writing, limit),
			seconds(f.floor.wall), ratio(f.plan.wall, f.floor.wall),
			ratio(other.apply.wall, f.apply.wall), ratio(other.firstPlan.wall, f.firstPlan.wall),
			ratio(other.plan.wall, f.plan.wall), ratio(other.destroy.wall, f.destroy.wall),
		}
		fmt.Fprintf(text, "%s %s |\n", f.cells(), strings.Join(cells, " | "))
	}
}

// seconds and ratio show a dash for what was not measured.
func seconds(d time.Duration) string {
	if d == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func ratio(a, b time.Duration) string {
	if a == 0 || b == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", a.Seconds()/b.Seconds())
}
