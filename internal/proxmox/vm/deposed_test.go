package vm_test

import "testing"

func TestAReplacementThatCreatesFirstKeepsVolumesThatItsPlanDidNotName(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const createsFirst = "lifecycle { create_before_destroy = true }"
	r.Use(named("test", subjectID, createsFirst)).Apply()
	unlisted := r.CreateVolume(subjectID, "vm-100-disk-9", "1G")
	r.Use(named("test", 200, createsFirst)).Apply().ExpectOnly(subject, "replace")
	r.ExpectCounts(1, 1)
	r.ExpectVolumes("images", unlisted)
}
