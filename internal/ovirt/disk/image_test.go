package disk

import "testing"

func TestInitialSizeHoldsTheImageAndIsWithinTheHostsLimit(t *testing.T) {
	for gib := int64(1); gib <= 64; gib++ {
		size := gib << 30
		for _, fileSize := range []int64{size, size + size/20} {
			for _, preallocated := range []bool{false, true} {
				if got := initialSize(fileSize, size, preallocated); got < fileSize || got*10 > size*11 {
					t.Errorf("%d bytes for a file of %d bytes and a disk of %d GiB", got, fileSize, gib)
				}
			}
		}
	}
}
