package check

import (
	"fmt"
)

// outcome is how one part of a check went.
type outcome string

const (
	passed outcome = "ok"
	// noted is a difference from the spec that does not affect the providers.
	noted  outcome = "note"
	warned outcome = "warn"
	failed outcome = "FAIL"
)

// Report prints findings as they come, each once, and counts them.
type Report struct {
	// Printf receives the text that is safe to publish.
	Printf func(format string, args ...any)
	// Cause receives the error behind a finding, which may name hosts and objects.
	Cause func(error)

	// Failures counts the findings that keep the providers from working. Remarks counts warnings and notes.
	Failures, Remarks int

	seen map[string]bool
}

// Fail adds a failure. It always returns false, so that a caller that reports success can return its result.
func (r *Report) Fail(topic string, cause error, format string, args ...any) bool {
	r.add(failed, topic, cause, format, args...)
	return false
}

func (r *Report) add(o outcome, topic string, cause error, format string, args ...any) {
	line := fmt.Sprintf("%-4s  %-10s  %s", o, topic, fmt.Sprintf(format, args...))
	if r.seen[line] {
		return
	}
	if r.seen == nil {
		r.seen = map[string]bool{}
	}
	r.seen[line] = true
	switch o {
	case failed:
		r.Failures++
	case warned, noted:
		r.Remarks++
	}
	r.Printf("%s\n", line)
	if cause != nil {
		r.Cause(cause)
	}
}
