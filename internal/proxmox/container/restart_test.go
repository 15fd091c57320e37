package container_test

import (
	"sync/atomic"
	"testing"
)

func TestARollbackOfEitherKindKeepsEveryMountPoint(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var broken atomic.Bool
	check := r.ReadyCheck(func() bool { return !broken.Load() })
	options := check + "\nrollback_on_failure = true\nsnapshots_before_restart = 1"
	former := subjectWith(options, nic("eth0"), mountPoint("/a", "local-lvm", "1G"))
	r.Use(former).Apply()
	before := r.Sim.MustGuest(subjectID)

	broken.Store(true)
	changed := subjectWith(options, block("features", "nesting = true"), nic("eth0", "vlan_id = 7"), nic("eth1"),
		mountPoint("/a", "local-lvm", "2G"), mountPoint("/b", "local-lvm", "1G"))
	r.Use(changed).TryApply().ExpectError("rolled back")
	r.ExpectConfigUnchanged(before, "mp0", "unused0", "parent")
	r.Use(former).Plan().ExpectEmpty()
	volumes := r.GuestVolumes()

	broken.Store(false)
	r.Use(changed).Update()
	before = r.Sim.MustGuest(subjectID)
	name := r.Sim.List(r.GuestPath(subjectID, "/snapshot"))[0].String("name")
	r.Post(subjectID, "/snapshot/"+name+"/rollback", nil)
	r.ExpectConfig(subjectID, map[string]string{"mp1": ""})
	r.Update()
	r.ExpectConfigUnchanged(before)
	r.ExpectVolumesKept(volumes)
	r.ExpectCounts(1, 3)
}
