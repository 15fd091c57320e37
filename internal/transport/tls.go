package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// TLS says which certificates to trust. If no CA is given, the system's roots are trusted.
type TLS struct {
	Insecure   bool     // verify nothing
	System     bool     // trust the system's roots beside the given CAs
	CAText     string   // certificates as PEM
	CAFiles    []string // each holds at least one certificate, as PEM or DER
	CADirs     []string // each holds at least one such file
	ServerName string   // the name to verify, if not the URL's host
	MinVersion uint16   // a crypto/tls version; the default is 1.2
}

// Config reads the CAs and returns the settings for crypto/tls.
func (t TLS) Config() (*tls.Config, error) {
	config := &tls.Config{
		InsecureSkipVerify: t.Insecure,
		ServerName:         t.ServerName,
		MinVersion:         cmp.Or(t.MinVersion, tls.VersionTLS12),
		ClientSessionCache: tls.NewLRUClientSessionCache(0),
	}
	authorities, err := t.authorities()
	if err != nil || len(authorities) == 0 {
		return config, err
	}
	config.RootCAs = x509.NewCertPool()
	if t.System {
		config.RootCAs, err = x509.SystemCertPool()
		if err != nil {
			return nil, fmt.Errorf("reading the system's CAs: %w", err)
		}
	}
	for _, authority := range authorities {
		config.RootCAs.AddCert(authority)
	}
	return config, nil
}

func (t TLS) authorities() ([]*x509.Certificate, error) {
	var all []*x509.Certificate
	if strings.TrimSpace(t.CAText) != "" {
		found, err := parseCertificates([]byte(t.CAText))
		if err != nil {
			return nil, fmt.Errorf("the CA text %w", err)
		}
		all = found
	}
	for _, path := range t.CAFiles {
		found, err := readCAFile(path)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	for _, path := range t.CADirs {
		found, err := readCADir(path)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func readCAFile(path string) ([]*x509.Certificate, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA file: %w", err)
	}
	found, err := parseCertificates(data)
	if err != nil {
		return nil, fmt.Errorf("the CA file %s %w", path, err)
	}
	return found, nil
}

func readCADir(path string) ([]*x509.Certificate, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA directory: %w", err)
	}
	var all []*x509.Certificate
	for _, entry := range entries {
		// Such directories also hold keys, notes and other directories.
		if found, err := readCAFile(filepath.Join(path, entry.Name())); err == nil {
			all = append(all, found...)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("the CA directory %s holds no certificate", path)
	}
	return all, nil
}

var (
	pemCertificate = regexp.MustCompile(`(?s)-----BEGIN\pZ+CERTIFICATE-----(.*?)-----END\pZ+CERTIFICATE-----`)
	pemSpacing     = regexp.MustCompile(`\\[rn]|[\s\pZ]`)
)

// parseCertificates is more lenient than encoding/pem, since bundles arrive
// with byte order marks, as UTF-16, indented, or with their lines joined.
func parseCertificates(data []byte) ([]*x509.Certificate, error) {
	if found, err := x509.ParseCertificates(data); err == nil && len(found) > 0 {
		return found, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("is not text: %w", err)
	}
	var found []*x509.Certificate
	var parseErr error
	for _, block := range pemCertificate.FindAllSubmatch(text, -1) {
		certificate, err := parseBlock(block[1])
		if err != nil {
			parseErr = err // a vendor's bundle may hold an old certificate that Go rejects
			continue
		}
		found = append(found, certificate)
	}
	switch {
	case len(found) > 0:
		return found, nil
	case parseErr != nil:
		return nil, fmt.Errorf("holds a damaged certificate: %w", parseErr)
	}
	return nil, errors.New(`holds no certificate: expected PEM, ` +
		`from "-----BEGIN CERTIFICATE-----" to "-----END CERTIFICATE-----"`)
}

func parseBlock(encoded []byte) (*x509.Certificate, error) {
	der, err := base64.StdEncoding.AppendDecode(nil, pemSpacing.ReplaceAll(encoded, nil))
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}
