package ovirt

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"time"

	"github.com/google/uuid"
)

// These are the paths for image data. A real engine serves them from two other servers: the host and the
// engine's proxy.
const (
	hostImagePath  = "/images/"
	proxyImagePath = "/proxy/images/"
)

func transferCollection() *collection {
	const permit = "edit_disk_properties"
	return &collection{
		kind:   imageTransfers,
		add:    addTransfer,
		access: access{public: true, adminOnlyList: true},
		actions: map[string]action{
			"finalize": {"finalize the transfer of", "", finalizeTransfer},
			"cancel":   {"cancel the transfer of", "", cancelTransfer},
			"extend":   {"extend the transfer of", permit, func(*call, *object) error { return nil }},
			"pause":    {"pause the transfer of", permit, pauseTransfer},
			"resume":   {"resume the transfer of", permit, resumeTransfer},
		},
	}
}

func addTransfer(c *call, _ *object) (*object, error) {
	id := cmp.Or(c.body.str("disk.id"), c.body.str("image.id"))
	if id == "" {
		return nil, c.require("disk.id")
	}
	disk, err := c.resolve(disks, doc{"id": id})
	if err != nil {
		return nil, err
	}
	d := build(doc{"direction": "upload", "inactivity_timeout": 60, "timeout_policy": "legacy", "shallow": false})
	d.merge(c.body.only("direction", "inactivity_timeout", "timeout_policy", "format"))
	err = cmp.Or(
		c.authorize("edit_disk_properties", disk),
		badRequestIf(!disk.is("storage_type", "image"), "Only an image can be transferred."),
		checkDiskAvailable(disk),
		conflictIf(len(runningVMsUsing(disk)) > 0, "The disk is plugged to a running VM."),
		checkDomainsActive([]*object{disk}),
		c.link(d, "host", hosts),
	)
	if err != nil {
		return nil, err
	}
	d.with(doc{
		"phase": "initializing", "active": false, "transferred": 0, "image": doc{"id": disk.id},
		"_limit": transferLimit(disk, d),
	})
	ticket := uuid.NewString()
	d.with(doc{
		"_ticket.id": ticket, "transfer_url": c.server.URL() + hostImagePath + ticket,
		"proxy_url": c.server.URL() + proxyImagePath + ticket,
	})
	if !d.has("host") {
		d.set("host", first(upHostsOf(disk.dataCenter())).ref())
	}
	disk.lock("Disk " + disk.name() + " is being transferred.")
	disk.update(doc{"status": "locked"})
	transfer := c.root.create(imageTransfers, d)
	c.phaseLater(transfer, func() { c.openTicket(transfer) })
	return transfer, nil
}

// transferLimit returns how many bytes the ticket allows.
func transferLimit(disk *object, transfer doc) int64 {
	size := disk.num("provisioned_size")
	switch {
	case disk.is("format", "raw") || transfer.is("format", "raw"):
		return size
	case isBlock(domainsOf(disk)[0].doc):
		return max(cmp.Or(disk.num("_initial_size")*11/10, gib), blockExtent)
	}
	return size*11/10 + mib
}

// phaseLater calls next after one task time, unless the transfer's phase has changed by then.
func (c *call) phaseLater(transfer *object, next func()) {
	phase := transfer.str("phase")
	c.after(c.taskTime(), func() {
		if transfer.is("phase", phase) {
			next()
		}
	})
}

func (c *call) openTicket(transfer *object) {
	transfer.update(doc{"phase": "transferring", "_used": now()})
	c.watchInactivity(transfer)
}

// watchInactivity runs outside the job queue, so that waiting for the engine to be idle
// does not wait for a timeout.
func (c *call) watchInactivity(transfer *object) {
	timeout := time.Duration(min(transfer.num("inactivity_timeout"), unlimited)) * time.Second
	left := func() time.Duration {
		return timeout - time.Since(time.UnixMilli(int64(fieldAs[timestamp](transfer.doc, "_used"))))
	}
	if timeout <= 0 {
		return
	}
	time.AfterFunc(left(), func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		cancels := transfer.is("timeout_policy", "cancel") ||
			(transfer.is("timeout_policy", "legacy") && transfer.is("direction", "download"))
		switch {
		case c.closed || !transfer.is("phase", "transferring"):
		case left() > 0:
			c.watchInactivity(transfer)
		case cancels:
			c.failTransfer(transfer, "cancelled_system", "finalizing_failure")
		default:
			transfer.update(doc{"phase": "paused_system"})
		}
	})
}

func isOpen(transfer *object) bool {
	return transfer.is("phase", "initializing", "transferring", "resuming", "paused_user", "paused_system")
}

// finalizeTransfer responds in the same way whether the transfer will succeed or fail.
func finalizeTransfer(c *call, transfer *object) error {
	if !isOpen(transfer) {
		return nil
	}
	disk := transfer.linked("image", disks)
	transfer.update(doc{"phase": "finalizing_success", "active": false})
	c.phaseLater(transfer, func() {
		if problem := verifyImage(disk, transfer); problem != "" {
			c.logFailure(VerifyImage, disk, problem)
		} else if c.attempt(VerifyImage, disk) {
			endTransfer(transfer, "finished_success")
			return
		}
		c.failTransfer(transfer, "finalizing_failure")
	})
	return nil
}

// verifyImage is the host's check that the bytes fit the disk. It returns "" if they do.
func verifyImage(disk, transfer *object) string {
	if transfer.is("direction", "download") || (transfer.is("format", "raw") && disk.is("format", "cow")) {
		return ""
	}
	header := disk.content.read(0, 32)
	switch isQcow := bytes.HasPrefix(header, []byte("QFI\xfb")); {
	case isQcow != disk.is("format", "cow"):
		return "The image's format does not match the disk's."
	case isQcow && binary.BigEndian.Uint64(header[24:]) > uint64(disk.num("provisioned_size")):
		return "The image's virtual size is larger than the disk."
	}
	return ""
}

func cancelTransfer(c *call, transfer *object) error {
	if isOpen(transfer) {
		c.failTransfer(transfer, "cancelled_user", "finalizing_cleanup", "finished_cleanup")
	}
	return nil
}

// failTransfer takes a transfer through the given phases to finished_failure. A failed upload deletes its disk.
func (c *call) failTransfer(transfer *object, phases ...string) {
	if len(phases) > 0 {
		transfer.update(doc{"phase": phases[0], "active": false})
		c.after(c.taskTime()/2, func() { c.failTransfer(transfer, phases[1:]...) })
		return
	}
	if disk := endTransfer(transfer, "finished_failure"); disk != nil && transfer.is("direction", "upload") {
		dropDisk(disk)
	}
}

func endTransfer(transfer *object, phase string) (disk *object) {
	transfer.update(doc{"phase": phase})
	disk = transfer.linked("image", disks)
	if disk != nil {
		disk.unlock()
		disk.update(doc{"status": "ok"})
	}
	return disk
}

func pauseTransfer(_ *call, transfer *object) error {
	if transfer.is("phase", "transferring") {
		transfer.update(doc{"phase": "paused_user"})
	}
	return nil
}

func resumeTransfer(c *call, transfer *object) error {
	if transfer.is("phase", "paused_user", "paused_system") {
		transfer.update(doc{"phase": "resuming"})
		c.phaseLater(transfer, func() { c.openTicket(transfer) })
	}
	return nil
}
