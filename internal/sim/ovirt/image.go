package ovirt

import "slices"

const (
	chunkSize = 64 << 10
	// keptImageBytes bounds the memory of one disk. Bytes past it are accepted and read as zeros.
	keptImageBytes = 256 * mib
)

// image is the bytes of a disk, held sparsely. A nil image is all zeros.
type image struct {
	chunks map[int64][]byte
	// end is the offset after the last byte written.
	end int64
}

func (im *image) size() int64 {
	if im == nil {
		return 0
	}
	return im.end
}

func (im *image) write(offset int64, data []byte) {
	im.end = max(im.end, offset+int64(len(data)))
	for len(data) > 0 && offset < keptImageBytes {
		index, within := offset/chunkSize, offset%chunkSize
		piece := data[:min(int64(len(data)), chunkSize-within)]
		if im.chunks[index] == nil && slices.ContainsFunc(piece, func(b byte) bool { return b != 0 }) {
			im.chunks[index] = make([]byte, chunkSize)
		}
		if chunk := im.chunks[index]; chunk != nil {
			copy(chunk[within:], piece)
		}
		data, offset = data[len(piece):], offset+int64(len(piece))
	}
}

func (im *image) zero(offset, length int64) {
	im.end = max(im.end, offset+length)
	im.overlap(offset, length, func(stored []byte, _ int64) { clear(stored) })
}

func (im *image) read(offset, length int64) []byte {
	data := make([]byte, length)
	im.overlap(offset, length, func(stored []byte, at int64) { copy(data[at-offset:], stored) })
	return data
}

// overlap visits the stored bytes that lie in a range, with the offset of each run.
func (im *image) overlap(offset, length int64, visit func(stored []byte, at int64)) {
	if im == nil {
		return
	}
	for index, chunk := range im.chunks {
		start := index * chunkSize
		if from, to := max(start, offset), min(start+chunkSize, offset+length); from < to {
			visit(chunk[from-start:to-start], from)
		}
	}
}

func (im *image) clone() *image {
	if im == nil {
		return nil
	}
	copied := &image{chunks: make(map[int64][]byte, len(im.chunks)), end: im.end}
	for index, chunk := range im.chunks {
		copied.chunks[index] = slices.Clone(chunk)
	}
	return copied
}
