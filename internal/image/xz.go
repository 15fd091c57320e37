package image

import (
	"bytes"
	"errors"
	"io"

	"github.com/ulikunitz/xz"
)

// xzFooter ends every xz stream, apart from a padding of zeros.
const xzFooter = "YZ"

// xzReader insists on the footer, because the library takes a file that ends between two blocks as complete.
type xzReader struct {
	content io.Reader
	packed  *tailReader
}

func openXZ(r io.Reader) (io.Reader, error) {
	packed := &tailReader{source: r}
	content, err := xz.NewReader(packed)
	return xzReader{content, packed}, err
}

func (r xzReader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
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
