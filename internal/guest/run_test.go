package guest_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/tfvalue"
)

// machine notes what is done to it, and fails the action named by failing.
type machine struct {
	done    []string
	failing string
	silent  bool
	// down counts the machines of a group that are between Stop and Ready.
	down *atomic.Int32
}

func (m *machine) do(action string) error {
	if m.done = append(m.done, action); action == m.failing {
		return errors.New("refused")
	}
	return nil
}

func (m *machine) Stop(context.Context) error {
	if m.down != nil && m.down.Add(1) > 1 {
		return errors.New("two are down")
	}
	return m.do("stop")
}

func (m *machine) Start(context.Context) error { return m.do("start") }

func (m *machine) Ready(context.Context) (bool, error) {
	if m.down != nil {
		m.down.Add(-1)
	}
	return !m.silent, m.do("ready")
}

func step(name string, cost guest.Cost) guest.Step[*machine] {
	return guest.Step[*machine]{Name: name, Attributes: []string{name}, Cost: cost, Run: func(_ context.Context, m *machine) error { return m.do(name) }}
}

func TestApplyOrdersStepsAroundPower(t *testing.T) {
	steps := guest.Steps[*machine]{step("offline", guest.Offline), step("live", guest.Live), step("queued", guest.NextBoot)}
	for _, c := range []struct {
		running, want, restart bool
		failing, done          string
		notices                int
	}{
		{done: "offline live queued"},
		{want: true, done: "offline live queued start ready"},
		{running: true, done: "stop offline live queued"},
		{running: true, want: true, done: "live queued", notices: 1},
		{running: true, want: true, restart: true, done: "live queued stop offline start ready"},
		{running: true, want: true, restart: true, failing: "offline", done: "live queued stop offline start"},
		{running: true, want: true, restart: true, failing: "live", done: "live"},
	} {
		m := &machine{failing: c.failing}
		notices, err := guest.Run[*machine]{Guest: "VM", Target: m, Running: c.running, WantRunning: c.want, Restart: c.restart}.Apply(t.Context(), steps)
		if got := strings.Join(m.done, " "); got != c.done || len(notices) != c.notices {
			t.Errorf("%+v: did %q with notices %v", c, got, notices)
		}
		if (err != nil) != (c.failing != "") || err != nil && err.Error() != "VM: could not "+c.failing+": refused" {
			t.Errorf("%+v: got the error %v", c, err)
		}
	}
}

func restart(ctx context.Context, groups *guest.Groups, group string, m *machine) error {
	_, err := guest.Run[*machine]{Guest: "VM", Target: m, Running: true, WantRunning: true, Restart: true, Group: group, Groups: groups}.Apply(ctx, nil)
	return err
}

func TestGroupRestartsOneAtATime(t *testing.T) {
	var groups guest.Groups
	var down atomic.Int32
	var all sync.WaitGroup
	for range 50 {
		all.Go(func() {
			if err := restart(t.Context(), &groups, "web", &machine{down: &down}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}

func TestGroupStopsAfterAFailure(t *testing.T) {
	for _, first := range []*machine{{failing: "start"}, {silent: true}} {
		var groups guest.Groups
		_ = restart(t.Context(), &groups, "web", first)
		next := &machine{}
		if err := restart(t.Context(), &groups, "web", next); err == nil || len(next.done) > 0 {
			t.Errorf("after %+v the next guest did %v, with the error %v", first, next.done, err)
		}
		if err := restart(t.Context(), &groups, "db", next); err != nil {
			t.Errorf("another group was stopped too: %v", err)
		}
	}
}

func TestRestartPlan(t *testing.T) {
	cores := []string{"cores"}
	for _, c := range []struct {
		restart        guest.Restart
		count, summary string
	}{
		{guest.Restart{Required: cores}, "0", ""},
		{guest.Restart{Running: true, Count: 3}, "3", ""},
		{guest.Restart{Running: true, Count: 3, Required: cores, Requested: true}, "4", "will restart to change restart_triggers, cores"},
		{guest.Restart{Running: true, Never: true, Required: cores}, "0", "wait for a restart: cores"},
		{guest.Restart{Running: true, Possible: cores}, "", "may restart, depending on cores"},
	} {
		var diags diag.Diagnostics
		count := tfvalue.AsText(c.restart.Plan(&diags))
		if count != c.count || (len(diags) > 0) != (c.summary != "") || len(diags) > 0 && !strings.HasSuffix(diags[0].Summary(), c.summary) {
			t.Errorf("%+v: got the count %q and %v", c.restart, count, diags)
		}
	}
}

func TestUsableAddresses(t *testing.T) {
	got := guest.Usable([]string{"127.0.0.1", "fe80::1", "2001:db8::5", "169.254.0.9", "10.0.0.2", "junk", "::1", "10.0.0.2", "0.0.0.0"})
	if want := []string{"10.0.0.2", "2001:db8::5"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
