package image

import (
	"bytes"
	"errors"
	"io"
	"runtime"

	"github.com/ulikunitz/xz"
)

const (
	// xzFooter ends every xz stream, apart from a padding of zeros.
	xzFooter = "YZ"
	// collectEvery is how many bytes are unpacked between garbage collections. The library allocates a dictionary
	// for each block, and the provider's lazy collector would let a dozen of them pile up.
	collectEvery = 16 << 20
)

// xzReader insists on the footer, because the library takes a file that ends between two blocks as complete.
type xzReader struct {
	content     io.Reader
	packed      *tailReader
	uncollected int
}

func openXZ(r io.Reader) (io.Reader, error) {
	packed := &tailReader{source: r}
	content, err := xz.ReaderConfig{DictCap: maxWindow}.NewReader(packed)
	return &xzReader{content: content, packed: packed}, err
}

func (r *xzReader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
	if r.uncollected += n; r.uncollected >= collectEvery {
		r.uncollected = 0
		runtime.GC()
	}
	if errors.Is(err, io.EOF) && string(r.packed.tail[:]) != xzFooter {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// tailReader remembers the last two bytes that are not padding.
type tailReader struct {
	source io.Reader
	tail   [2]byte
}

func (r *tailReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	data := bytes.TrimRight(p[:n], "\x00")
	for _, b := range data[max(0, len(data)-len(r.tail)):] {
		r.tail = [2]byte{r.tail[1], b}
	}
	return n, err
}
