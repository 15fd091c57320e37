package contract

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/cli/review"
	"github.com/virtform/virtform/internal/effect"
	ovirtschemas "github.com/virtform/virtform/internal/ovirt/schemas"
	proxmoxschemas "github.com/virtform/virtform/internal/proxmox/schemas"
	"github.com/virtform/virtform/internal/sim/server"
)

// reviewSavedPlan reviews the saved plan, and denies everything.
func reviewSavedPlan(r *rig) *review.Report {
	r.t.Helper()
	plan, err := r.Command("show", "-json", acctest.PlanFile).Output()
	if err != nil {
		r.t.Fatal(err)
	}
	report, err := review.Read(bytes.NewReader(plan), &ovirtschemas.Catalog, &proxmoxschemas.Catalog)
	if err != nil {
		r.t.Fatal(err)
	}
	report.Deny(review.Categories)
	r.t.Log("\n" + report.Text())
	return report
}

// applyWithinReview applies the saved plan. The report must name all that the engine did, and have the
// category with which a pipeline would have stopped it.
func applyWithinReview(r *rig, report *review.Report) {
	r.t.Helper()
	var effects effect.List
	for _, line := range report.Lines {
		kind := line.Kind
		if kind == review.Destroy || kind == review.Replace {
			kind = effect.Delete
		}
		// A line about volumes that no plan can name must not excuse one that it should have named.
		possible := line.Possible && !strings.HasPrefix(line.Object, "any other volume")
		effects = append(effects, effect.Effect{Kind: kind, ID: line.ID, Possible: possible})
	}
	start := len(r.engine.Events.All())
	r.ApplyPlan()
	r.engine.Jobs.Wait()
	events := r.engine.Events.ByClientsSince(start)
	for _, event := range acctest.Unannounced(events, effects) {
		r.t.Errorf("%s %s was %s, which the review did not say", event.Object, event.ID, event.Kind)
	}
	moves := slices.ContainsFunc(effects, func(e effect.Effect) bool { return e.Kind == effect.Migrate })
	for _, event := range acctest.Unannounced(events, nil) {
		var categories []review.Category
		switch {
		case event.Kind == server.Deleted && event.Object == "disk" && !moves:
			categories = []review.Category{review.DataLoss}
		case event.Kind == server.Deleted && event.Object == "guest":
			categories = []review.Category{review.Destroying}
		case event.Kind == server.Stopped, event.Kind == server.PoweredOff:
			categories = []review.Category{review.Restarting, review.Stopping}
		default:
			continue
		}
		if !slices.ContainsFunc(categories, func(c review.Category) bool { return slices.Contains(report.Denied, c) }) {
			r.t.Errorf("%s %s was %s, and the review has only %v", event.Object, event.ID, event.Kind, report.Denied)
		}
	}
}

// editAtRandom changes the configuration and the engine in a few of the ways that have effects.
func editAtRandom(r *rig, random *rand.Rand, round int) {
	current := r.guest()
	edits := []func(){
		func() { r.spec.Setting = 3 - r.spec.Setting },
		func() { r.spec.Disks[0].OnOtherStorage = !r.spec.Disks[0].OnOtherStorage },
		func() { r.addNIC(current.ID) },
		func() { r.setPower(current.ID, !current.Running) },
		func() {
			if i := slices.IndexFunc(r.spec.Disks, func(d diskSpec) bool { return d.Role == logDisk }); i >= 0 {
				r.spec.Disks = slices.Delete(r.spec.Disks, i, i+1)
			}
		},
		func() {
			// The value is unknown in the plan.
			r.otherConfig = fmt.Sprintf("locals { trigger = timestamp() == \"\" ? 0 : %d }\n", round)
		},
	}
	for _, i := range random.Perm(len(edits))[:3] {
		r.t.Log("edit", i)
		edits[i]()
	}
}

func TestApplyStaysWithinWhatReviewSaid(t *testing.T) {
	t.Parallel()
	seeds, err := strconv.Atoi(os.Getenv("VIRTFORM_SEEDS"))
	if err != nil {
		seeds = 1
	}
	onEveryGuest(t, func(t *testing.T, kind string) {
		for seed := 1; seed <= seeds; seed++ {
			t.Log("seed", seed)
			random := rand.New(rand.NewPCG(uint64(seed), uint64(len(kind))))
			r := newRig(t, kind)
			r.spec.Clone = hasRebuild(kind)
			r.otherConfig = "locals { trigger = 0 }\n"
			r.spec.More = lines("restart_triggers = { at = local.trigger }", when(hasRebuild(kind), withRebuild))
			r.spec.Disks = append(r.spec.Disks, diskSpec{Role: logDisk, DeleteOnRemove: random.IntN(2) == 0})
			r.create()
			hidden := []string{"-replace", "taint"}
			random.Shuffle(len(hidden), func(i, j int) { hidden[i], hidden[j] = hidden[j], hidden[i] })
			for round, how := range []string{"edit", hidden[0], "edit", hidden[1], "-destroy"} {
				var flags []string
				switch how {
				case "edit":
					if round > 0 && hasRebuild(kind) {
						r.spec.Image = newImage
					}
					editAtRandom(r, random, round+1)
				case "taint":
					r.Run("taint", r.address())
				case "-replace":
					flags = []string{"-replace=" + r.address()}
				default:
					flags = []string{how}
				}
				r.configure().Plan(flags...)
				applyWithinReview(r, reviewSavedPlan(r))
			}
		}
	})
}

func TestReviewReportsDriftWithoutNoiseOrSecrets(t *testing.T) {
	t.Parallel()
	onEveryGuest(t, func(t *testing.T, kind string) {
		r := newRig(t, kind)
		r.spec.Name = "${var.name}"
		r.otherConfig = block(`variable "name"`, `default = "hush-hush"`, "sensitive = true")
		id := r.create().ID
		r.rename(id, "hush-renamed")
		r.setPower(id, false)
		r.detach(id, r.disk(dataDisk).ID)
		for _, flags := range [][]string{nil, {"-refresh-only"}} {
			r.Plan(flags...)
			report := reviewSavedPlan(r)
			var attributes []string
			for _, drift := range report.Drift {
				attributes = append(attributes, drift.Attribute[strings.LastIndex(drift.Attribute, ".")+1:])
			}
			name := map[bool]string{true: "hostname", false: "name"}[kind == "container"]
			if want := []string{"active", name, r.powerAttribute()}; !sameElements(attributes, want) {
				t.Errorf("plan %v: the drift is in %v, want %v", flags, attributes, want)
			}
			if all := report.Text() + report.Markdown() + report.JSON(); strings.Contains(all, "hush") {
				t.Errorf("plan %v: the report shows a sensitive name:\n%s", flags, all)
			}
		}
	})
}

func sameElements(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
