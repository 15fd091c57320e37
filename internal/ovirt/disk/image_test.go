package disk

import "testing"

func TestInitialSizeHoldsTheImageAndIsWithinTheHostsLimit(t *testing.T) {
	for gib := int64(1); gib <= 64; gib++ {
		size := gib << 30
		images := []imageFile{{size: size, virtualSize: size}, {size: size + size/20, virtualSize: size}}
		for _, image := range images {
			for _, preallocated := range []bool{false, true} {
				if got := image.initialSize(preallocated); got < image.size || got*10 > size*11 {
					t.Errorf("%d bytes for a file of %d bytes and a disk of %d GiB", got, image.size, gib)
				}
			}
		}
	}
}
