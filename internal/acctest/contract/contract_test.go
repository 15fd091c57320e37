package contract

import "testing"

// rows maps the behaviour that a row shows to its test.
type rows map[string]func(*rig)

// contract is the table. Every row runs on every kind of guest, and every apply in it is audited.
var contract = map[string]rows{
	"apply does the plan":           applyDoesThePlan,
	"ours needs proof":              oursNeedsProof,
	"gone needs proof":              goneNeedsProof,
	"data moves":                    dataMoves,
	"what we stop we start":         whatWeStopWeStart,
	"a failed create costs nothing": failedCreateCostsNothing,
	"a group keeps its quorum":      groupKeepsItsQuorum,
	"unusual input":                 unusualInput,
	"a restart ends when ready":     restartEndsWhenReady,
}

func TestContract(t *testing.T) {
	t.Parallel()
	for rule, rows := range contract {
		for behaviour, test := range rows {
			t.Run(rule+"/"+behaviour, func(t *testing.T) {
				t.Parallel()
				onEveryGuest(t, func(t *testing.T, kind string) { test(newRig(t, kind)) })
			})
		}
	}
}

func TestRebuild(t *testing.T) {
	t.Parallel()
	for behaviour, test := range rebuilds {
		for kind := range platforms {
			if hasRebuild(kind) {
				t.Run(behaviour+"/"+kind, func(t *testing.T) {
					t.Parallel()
					test(newRig(t, kind))
				})
			}
		}
	}
}
