package main

import (
	"fmt"
	"strings"
)

// The plot's measures, in pixels.
const (
	panelWidth, panelHeight = 380, 230
	margin                  = 50
	areaWidth, areaHeight   = panelWidth - 2*margin - 30, panelHeight - 2*margin + 20
	labelWidth              = 30
)

type series struct {
	label, colour, provider string
	of                      func(fleet) phase
}

// plot draws wall time against fleet size as SVG: a row for each engine, with
// a panel for apply and one for the unchanged plan.
func plot(engines []string, fleets []fleet) string {
	apply, plan := func(f fleet) phase { return f.apply }, func(f fleet) phase { return f.plan }
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" `+
		`font-family="sans-serif" font-size="12">`+"\n", 2*panelWidth, len(engines)*panelHeight)
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	for row, engine := range engines {
		var own []fleet
		for _, f := range fleets {
			if f.engine == engine && f.speed == fast && !f.adopted {
				own = append(own, f)
			}
		}
		panel(&svg, 0, row, engine+": apply", own, series{peer, "#c05621", peer, apply}, series{ours, "#2b6cb0", ours, apply})
		panel(&svg, 1, row, engine+": unchanged plan", own, series{peer, "#c05621", peer, plan},
			series{ours, "#2b6cb0", ours, plan},
			series{"floor", "#718096", ours, func(f fleet) phase { return f.floor }})
	}
	return svg.String() + "</svg>\n"
}

func panel(svg *strings.Builder, column, row int, title string, fleets []fleet, lines ...series) {
	var largest, longest float64
	for _, f := range fleets {
		largest = max(largest, float64(f.size))
		for _, line := range lines {
			longest = max(longest, line.of(f).wall.Seconds())
		}
	}
	x := func(size int) float64 { return float64(size) / largest * areaWidth }
	fmt.Fprintf(svg, `<g transform="translate(%d %d)"><text y="-16" font-weight="bold">%s</text>`,
		column*panelWidth+margin, row*panelHeight+margin-10, title)
	fmt.Fprintf(svg, `<path d="M0 0V%dH%d" fill="none" stroke="black"/>`, areaHeight, areaWidth)
	fmt.Fprintf(svg, `<text x="-6" y="4" text-anchor="end">%.0f s</text><text x="-6" y="%d" text-anchor="end">0</text>`,
		longest, areaHeight)
	fmt.Fprintf(svg, `<text x="%d" y="%d">VMs</text>`+"\n", areaWidth+22, areaHeight+16)
	labelled := float64(-labelWidth)
	for i, line := range lines {
		var points []string
		for _, f := range fleets {
			if f.provider != line.provider {
				continue
			}
			y := areaHeight * (1 - line.of(f).wall.Seconds()/longest)
			points = append(points, fmt.Sprintf("%.1f,%.1f", x(f.size), y))
			fmt.Fprintf(svg, `<circle cx="%.1f" cy="%.1f" r="3" fill="%s"/>`, x(f.size), y, line.colour)
			if line.label == ours && x(f.size)-labelled >= labelWidth {
				labelled = x(f.size)
				fmt.Fprintf(svg, `<text x="%.1f" y="%d" text-anchor="middle">%d</text>`, x(f.size), areaHeight+16, f.size)
			}
		}
		if len(points) > 0 {
			fmt.Fprintf(svg, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`+
				`<text x="%d" y="%d" fill="%[2]s">%[5]s</text>`+"\n",
				strings.Join(points, " "), line.colour, areaWidth+10, areaHeight/2+15*i, line.label)
		}
	}
	svg.WriteString("</g>\n")
}
