package proxmox

// storageFaults holds the storage faults that tests have injected.
type storageFaults struct {
	// offline holds the ids of the storages that no node can reach.
	offline map[string]bool
	// misses holds, by volume id, how many more look-ups do not see the volume.
	misses map[string]int
}

// SetStorageOffline makes a storage unreachable, as when its file server is down. It stays enabled but is not
// active. As on a real node, reading one of its volumes fails with the same error as for a missing volume.
func (s *Simulator) SetStorageOffline(storageID string, offline bool) {
	defer s.cluster.lock()()
	s.cluster.storageFaults.offline[storageID] = offline
}

// HideVolume makes the next resizes, moves and starts that need a volume fail to find it, that many times,
// as happens on NFS just after another node has made it. The volume need not exist yet.
func (s *Simulator) HideVolume(volumeID string, times int) {
	defer s.cluster.lock()()
	s.cluster.storageFaults.misses[volumeID] = times
}

func (s *storage) checkOnline() error {
	if s.cluster.storageFaults.offline[s.id] {
		return failf("storage '%s' is not online", s.id)
	}
	return nil
}

// activeVolume finds a volume whose data is needed, on a storage that must be active.
func (c *cluster) activeVolume(n *node, id string) (*volume, error) {
	ref, err := c.parseVolumeID(n, id)
	if err != nil {
		return nil, err
	}
	if err := ref.storage.checkActive(); err != nil {
		return nil, err
	}
	v := ref.find()
	if v != nil && c.storageFaults.misses[id] > 0 {
		c.storageFaults.misses[id]--
		v = nil
	}
	if v == nil {
		return nil, failf("volume '%s' does not exist", id)
	}
	return v, nil
}
