package actions

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/transport/wait"
)

// slowGuest is a guest whose engine takes time. The engine carries out a shutdown even if its request is cancelled.
type slowGuest struct {
	Guest
	// requestTime passes before a shutdown shows, and shutdownTime until it ends. The outage begins then.
	requestTime, shutdownTime, outage time.Duration

	asked   time.Time
	started bool
	seen    guest.Power
	marks   []string
}

var errOutage = errors.New("the engine does not respond")

func (g *slowGuest) Label() string { return "VM" }

func (g *slowGuest) Status() guest.Status {
	return guest.Status{ID: "1", Power: g.seen, Marks: g.marks}
}

func (g *slowGuest) SetMarks(_ context.Context, marks []string) error {
	g.marks = marks
	return nil
}

func (g *slowGuest) ReadPower(context.Context) (guest.Power, error) {
	switch since := time.Since(g.asked); {
	case g.asked.IsZero() || g.started || since < g.requestTime:
		g.seen = guest.Running
	case since < g.requestTime+g.shutdownTime:
		g.seen = guest.Stopping
	case since < g.requestTime+g.shutdownTime+g.outage:
		return "", errOutage
	default:
		g.seen = guest.Stopped
	}
	return g.seen, nil
}

func (g *slowGuest) Stop(ctx context.Context, _ guest.StopOptions) error {
	g.asked = time.Now()
	return wait.Sleep(ctx, g.requestTime+g.shutdownTime)
}

func (g *slowGuest) Start(context.Context) error {
	g.started, g.seen = true, guest.Running
	return nil
}

func TestARestartEndsWithARunningOrAMarkedGuest(t *testing.T) {
	const never = time.Hour
	for name, c := range map[string]struct {
		guest     slowGuest
		interrupt time.Duration
		// failure is a part of the error, if there is to be one.
		failure         string
		started, marked bool
	}{
		"Ctrl-C before the shutdown": {failure: "was not shut down"},
		"Ctrl-C in a slow request":   {guest: slowGuest{requestTime: 3 * time.Second}, interrupt: time.Second, started: true},
		"Ctrl-C in a slow shutdown": {
			guest: slowGuest{shutdownTime: 4 * time.Minute}, interrupt: time.Second, failure: "It is running", started: true,
		},
		"an outage that ends": {guest: slowGuest{outage: 5 * time.Minute}, interrupt: never, started: true},
		"an outage that lasts": {
			guest: slowGuest{outage: never}, interrupt: never, failure: `operation = "start"`, marked: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := &c.guest
				g.seen = guest.Running
				call := &Call[*slowGuest]{Guest: g, progress: func(string) {}, Arguments: tfvalue.Object{
					timeoutArgument: tfvalue.String("20m"), shutdownTimeoutArgument: tfvalue.String(defaultShutdownTimeout),
				}}
				ctx, cancel := context.WithTimeout(t.Context(), c.interrupt)
				defer cancel()
				err := call.whileDown(ctx, func() error { return nil })
				if (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
					t.Errorf("got %v, want %q", err, c.failure)
				}
				if g.started != c.started || g.Status().Interrupted() != c.marked {
					t.Errorf("started is %t, and the marks are %q", g.started, g.marks)
				}
			})
		})
	}
}
