package disk

import (
	"context"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/image"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

func TestAPlanGivesUpOnASilentImageServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dial := func(context.Context, string, string) (net.Conn, error) {
			silent, _ := net.Pipe()
			return silent, nil
		}
		client := &engine.Client{Downloads: image.Source{Dial: dial}}
		err := probeImage(t.Context(), client, tfvalue.Object{"url": tfvalue.String("http://images.invalid/disk")})
		if err == nil || !strings.Contains(err.Error(), "url: cannot download disk from images.invalid: the server did not") {
			t.Errorf("got %v", err)
		}
	})
}
