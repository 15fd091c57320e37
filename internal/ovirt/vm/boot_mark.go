package vm

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/ovirt/api"
)

// bootMark is what a rebuild records in a boot disk's description. The engine cannot change the template of a VM,
// and a killed run saves no state, so only this tells where a disk came from and what is left to do.
type bootMark struct {
	// Origin is the id of the template that the disk came from. It is empty for a disk without a mark.
	Origin string `json:"origin,omitempty"`
	// Fallback is true for the last good boot disk, from the first write of a rebuild until the last.
	Fallback bool `json:"fallback,omitempty"`
	// Fresh is true until the provider has started the VM from this disk.
	Fresh bool `json:"fresh,omitempty"`
	// Replaces is the id of the fallback whose place the disk was made to take.
	Replaces string `json:"replaces,omitempty"`
}

var bootMarkPattern = regexp.MustCompile(
	`virtform-boot:([0-9a-f-]+)(:fallback)?(:fresh)?(?::replaces-([0-9a-f-]+))?:([0-9a-f]+)`)

// markProof ties a mark to one disk of one VM, so that it means nothing on a copy or in another VM.
func markProof(vmID, diskID string) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(vmID+"/boot/"+diskID)).String()[:8]
}

func readBootMark(vmID string, disk *api.Disk) bootMark {
	match := bootMarkPattern.FindStringSubmatch(disk.GetDescription())
	if match == nil || match[5] != markProof(vmID, disk.GetID()) {
		return bootMark{}
	}
	return bootMark{Origin: match[1], Fallback: match[2] != "", Fresh: match[3] != "", Replaces: match[4]}
}

// describe returns the disk's description with this mark in place of any other.
func (mark bootMark) describe(vmID string, disk *api.Disk) string {
	text := "virtform-boot:" + mark.Origin
	if mark.Fallback {
		text += ":fallback"
	}
	if mark.Fresh {
		text += ":fresh"
	}
	if mark.Replaces != "" {
		text += ":replaces-" + mark.Replaces
	}
	rest := strings.TrimSpace(bootMarkPattern.ReplaceAllString(disk.GetDescription(), ""))
	return strings.TrimSpace(rest + " " + text + ":" + markProof(vmID, disk.GetID()))
}

func (m *Machine) markDisk(ctx context.Context, id string, mark bootMark) error {
	disk, err := m.client.GetDisk(ctx, id)
	if err != nil {
		return err
	}
	if _, err := m.client.EditDisk(ctx, id, &api.Disk{Description: new(mark.describe(m.id, disk))}); err != nil {
		return err
	}
	if d := findDisk(m.private.Disks, id); d != nil {
		d.Mark = mark
	}
	return nil
}

func findDisk(disks []Disk, id string) *Disk {
	return find(disks, func(d Disk) bool { return d.ID == id })
}

// findFallback returns the last good boot disk of an unfinished rebuild, or nil if there is no such rebuild.
func findFallback(disks []Disk) *Disk {
	return find(disks, func(d Disk) bool { return d.Mark.Fallback && d.Presence == attached })
}

// findBootDisk returns the disk that the VM boots from, or nil. In the middle of a swap no disk has the boot flag,
// and the fallback counts. If someone has deleted that, only the new disk is left.
func findBootDisk(disks []Disk) *Disk {
	return cmp.Or(
		find(disks, func(d Disk) bool { return d.Bootable && d.Presence == attached && !d.Ghost }),
		findFallback(disks),
		find(disks, func(d Disk) bool { return d.Mark.Fresh && d.Presence == attached }),
	)
}

// assignBootRoles finds the spares of an unfinished rebuild among the attached disks, and moves the key of the
// former boot disk to the present one. Known are the disks as they were last seen.
func assignBootRoles(disks, known []Disk) {
	boot, fallback := findBootDisk(disks), findFallback(disks)
	for i := range disks {
		d := &disks[i]
		d.Spare = d != boot && fallback != nil && (d == fallback || d.Mark.Replaces == fallback.ID)
		if d.Spare {
			d.Key = ""
		}
		if (d.Spare || d == boot && d.Mark.Origin != "") && findDisk(known, d.ID) == nil {
			d.Provenance = Provenance{Owned: true, FromTemplate: true}
		}
	}
	if boot == nil || boot.Mark.Origin == "" || boot.Key != "" {
		return
	}
	former := find(known, func(d Disk) bool {
		now := findDisk(disks, d.ID)
		return d.Key != "" && (now != nil && now.Spare || now == nil && (d.Bootable || d.Mark.Origin != ""))
	})
	if former != nil {
		boot.Key = former.Key
	}
}

func isSpare(d Disk) bool { return d.Spare }

func withoutSpares(disks []Disk) []Disk { return slices.DeleteFunc(slices.Clone(disks), isSpare) }

// provenOrigin returns the template that the boot disk's mark names, or "".
func provenOrigin(disks []Disk) string {
	if boot := findBootDisk(disks); boot != nil {
		return boot.Mark.Origin
	}
	return ""
}
