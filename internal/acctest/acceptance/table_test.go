package acceptance

import (
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"text/tabwriter"
)

// The outcomes of a step. A reason follows skipped.
const (
	ok      = "ok"
	failed  = "FAIL"
	notRun  = "not run"
	skipped = "skipped: "
)

// table holds the outcomes. It is safe to publish, because every cell is a text from this
// package or a version number, and none comes from the environment or from an error.
type table struct {
	mu   sync.Mutex
	rows [][4]string
}

var results table

func (r *table) add(engine, scenario, step, outcome string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rows = append(r.rows, [4]string{engine, scenario, step, outcome})
}

func (r *table) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	rows := slices.Clone(r.rows)
	slices.SortStableFunc(rows, func(a, b [4]string) int { return strings.Compare(a[0], b[0]) })
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(columns, "ENGINE\tSCENARIO\tSTEP\tRESULT")
	for _, row := range rows {
		_, _ = fmt.Fprintln(columns, strings.Join(row[:], "\t"))
	}
	_ = columns.Flush() // A strings.Builder cannot fail.
	return text.String()
}

var versionNumber = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)

// withVersion appends a version number to an engine's name. It drops the rest of the version's text.
func withVersion(engine, version string) string {
	return strings.TrimSpace(engine + " " + versionNumber.FindString(version))
}

// interrupted is set by the first Ctrl-C, after which only the clean-up runs.
var interrupted atomic.Bool

func TestMain(m *testing.M) {
	if !onRealEngine() {
		m.Run()
		return
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	go func() {
		<-signals
		interrupted.Store(true)
		signal.Stop(signals)
		fmt.Fprintln(os.Stderr, "Destroying what was made. Another Ctrl-C leaves it on the engine.")
	}()
	status := m.Run()
	fmt.Printf("\nThis table is safe to paste. What stands above it may name hosts and users.\n\n%s", &results)
	if interrupted.Load() {
		status = 1
	}
	os.Exit(status)
}
