package pvetest

import (
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// RunLifeCycles runs each row on a cluster of its own, with a token and the given variables.
func RunLifeCycles(t *testing.T, rows []acctest.LifeCycle, variables ...map[string]string) {
	t.Helper()
	for _, row := range rows {
		t.Run(row.Type, func(t *testing.T) {
			t.Parallel()
			e := New(t)
			row.Run(e.Workspace(variables...), patientEngine{e})
		})
	}
}

// patientEngine also waits for the work that follows a write and is no task, such as the removal of a replication job.
type patientEngine struct{ *Engine }

func (e patientEngine) Send(method, path string, body wire.Object) {
	e.t.Helper()
	e.Engine.Send(method, path, body)
	e.WaitIdle()
}
