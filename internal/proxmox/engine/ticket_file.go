package engine

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/crypto/argon2"

	"github.com/virtform/virtform/internal/cli/atomicfile"
)

const (
	ticketLifetime = 2 * time.Hour
	saltSize       = 16
)

// ticketFile stores the ticket from a login with a one-time code for the provider's next process. OpenTofu
// starts one process to plan and another to apply, and the cluster accepts a code only once. The ticket is
// encrypted with the password and the code, so only a process that has both can use the file.
type ticketFile struct {
	path   string
	secret []byte
}

func newTicketFile(dir, apiURL string, credentials Credentials) ticketFile {
	if dir == "" {
		dir = os.TempDir()
	}
	owner := sha256.Sum256(fmt.Appendf(nil, "%d %q %q", os.Getuid(), apiURL, credentials.Username))
	return ticketFile{
		path:   filepath.Join(dir, fmt.Sprintf("virtform-ticket-%x", owner[:8])),
		secret: fmt.Appendf(nil, "%q %q", credentials.Password, credentials.OTP),
	}
}

func (f ticketFile) cipher(salt []byte) (cipher.AEAD, error) {
	const passes, kibibytes, threads, keySize = 2, 19 << 10, 1, 32
	block, err := aes.NewCipher(argon2.IDKey(f.secret, salt, passes, kibibytes, threads, keySize))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (f ticketFile) save(ticket string) error {
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // It never fails.
	aead, err := f.cipher(salt)
	if err != nil {
		return err
	}
	return atomicfile.Write(f.path, append(salt, aead.Seal(nil, nil, []byte(ticket), nil)...), 0o600)
}

// load returns "" unless the file holds a recent ticket for this password and code.
func (f ticketFile) load() string {
	info, err := os.Lstat(f.path)
	if err != nil || !info.Mode().IsRegular() || time.Since(info.ModTime()) > ticketLifetime {
		return ""
	}
	data, err := os.ReadFile(f.path)
	if err != nil || len(data) < saltSize {
		return ""
	}
	aead, err := f.cipher(data[:saltSize])
	if err != nil {
		return ""
	}
	ticket, err := aead.Open(nil, nil, data[saltSize:], nil)
	if err != nil {
		return ""
	}
	return string(ticket)
}
