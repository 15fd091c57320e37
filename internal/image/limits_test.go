package image

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/virtform/virtform/internal/transport"
)

const okHeader = "HTTP/1.1 200 OK\r\n\r\n"

// servedInMemory returns a source whose server sends what respond returns, and then stays silent.
func servedInMemory(respond func(*http.Request) string) Source {
	dial := func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() {
			if request, err := http.ReadRequest(bufio.NewReader(server)); err == nil {
				_, _ = io.WriteString(server, respond(request))
				_, _ = io.Copy(io.Discard, server)
			}
		}()
		return client, nil
	}
	return Source{URL: "http://images.invalid/disk?token=secret", Unpack: true, Dial: dial}
}

func sending(response string) Source {
	return servedInMemory(func(*http.Request) string { return response })
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v, want %q and no secret", err, want)
	}
}

func TestASilentServerEndsAProbeAndADownload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := sending("").Probe(t.Context(), http.MethodGet)
		expectError(t, err, "did not respond within 20s")
		for _, response := range []string{"", okHeader + "boot", okHeader + "\x1f\x8b\x08"} {
			_, err = Sniff(t.Context(), sending(response))
			expectError(t, err, "did not respond within 20s")
			_, err = Open(t.Context(), sending(response))
			expectError(t, err, "sent nothing for 2m0s")
		}
	})
}

func TestSlowUnpackingIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watchdog := time.AfterFunc(transport.DefaultStallTimeout, func() { t.Error("the download was cancelled") })
		body := &download{body: strings.NewReader("ab"), watchdog: watchdog}
		for range 2 {
			if _, err := body.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(2 * transport.DefaultStallTimeout)
		}
	})
}

// xzStart returns the headers of an xz stream and its first block, which has this code for its window.
func xzStart(window byte) string {
	withSum := func(data ...byte) string {
		return string(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
	}
	return "\xfd7zXZ\x00" + withSum(0, 1) + withSum(2, 0, 0x21, 1, window, 0, 0, 0)
}

func TestTooLargeAWindowIsRefusedBeforeTheDownloadEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, start := range map[string]string{
			"xz with 192 MiB":               xzStart(31),
			"zstd with 256 MiB":             "\x28\xb5\x2f\xfd\x00\x90",
			"zstd with one 256 MiB segment": "\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x10",
		} {
			source := sending(okHeader + start + strings.Repeat("\x00", sniffLength))
			_, openErr := Open(t.Context(), source)
			_, sniffErr := Sniff(t.Context(), source)
			if !errors.Is(openErr, errWindow) || !errors.Is(sniffErr, errWindow) {
				t.Errorf("%s gives %v and %v", name, openErr, sniffErr)
			}
		}
	})
}

func TestARedirectIsFollowedWithoutTheToken(t *testing.T) {
	const redirect = "HTTP/1.1 302 Found\r\nContent-Length: 0\r\nLocation: http://mirror.invalid/disk\r\n\r\n"
	synctest.Test(t, func(t *testing.T) {
		file, err := Open(t.Context(), servedInMemory(func(r *http.Request) string {
			if r.Host != "mirror.invalid" {
				return redirect
			}
			if r.Referer() != "" {
				t.Errorf("the mirror was told %q", r.Referer())
			}
			return "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nboot"
		}))
		if err != nil || file.Size() != 4 {
			t.Fatalf("got %v, %v", file, err)
		}
		file.Close()
		_, err = Open(t.Context(), sending(redirect))
		expectError(t, err, "redirected more than 10 times")
	})
}

func TestChecksumsFromOpenSSLAndPowerShellAreRead(t *testing.T) {
	digits := strings.Repeat("ab", 32)
	for _, text := range []string{
		"SHA2-256(disk.img)= " + digits, "SHA256      " + strings.ToUpper(digits) + `   C:\images\disk.img`,
	} {
		if got, err := ParseChecksum(text); err != nil || got != (Checksum{"sha256", digits}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}
