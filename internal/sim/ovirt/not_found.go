package ovirt

// notFound returns the 404 for a path whose segment at the index names no object. Most have no
// body, but the engine looks some objects up in a way that produces a fault.
func (c *call) notFound(segments []string, index int) error {
	const idIndex = 3
	if len(segments) <= idIndex || index > idIndex {
		return errNotFound
	}
	switch collection, id := segments[idIndex-1], segments[idIndex]; {
	case collection == snapshots.segment && c.atLeast(5, 0):
		return entityNotFound("GetSnapshotBySnapshotId: snapshot id=" + id)
	case collection == affinityGroups.segment && len(segments) > idIndex+1:
		return entityNotFound(id)
	}
	return errNotFound
}
