package guest

// IsFromRestartOf reports whether the runtime took the snapshot, before a restart of the guest with this id.
func (s Snapshot) IsFromRestartOf(guestID string) bool { return snapshotNumber(s, guestID) > 0 }
