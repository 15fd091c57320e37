package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// authority is a throwaway CA and the one server certificate that it signed.
type authority struct {
	pem  []byte
	file string
	leaf tls.Certificate
}

func newAuthority(address net.Addr) (*authority, error) {
	ca, err := issue(&x509.Certificate{
		Subject:               pkix.Name{CommonName: "virtform-sim CA"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}, nil)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if tcp, ok := address.(*net.TCPAddr); ok {
		template.IPAddresses = []net.IP{tcp.IP}
	}
	leaf, err := issue(template, &ca)
	if err != nil {
		return nil, err
	}
	a := &authority{leaf: leaf, pem: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.Certificate[0]})}
	return a, a.writeFile()
}

// issue makes a key and its certificate, self-signed when signer is nil.
func issue(template *x509.Certificate, signer *tls.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("generating a key: %w", err)
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, &key.PublicKey, signer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("signing a certificate: %w", err)
	}
	parsed, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: parsed}, err
}

func (a *authority) writeFile() error {
	file, err := os.CreateTemp("", "virtform-sim-ca-*.pem")
	if err != nil {
		return fmt.Errorf("writing the CA certificate: %w", err)
	}
	a.file = file.Name()
	_, err = file.Write(a.pem)
	return errors.Join(err, file.Close())
}

func (a *authority) remove() error { return os.Remove(a.file) }

// CA is the certificate of the server's authority, in PEM.
func (s *Server) CA() []byte { return s.authority.pem }

// CAFile is the path of a file that holds CA until Close.
func (s *Server) CAFile() string { return s.authority.file }

// Client returns a new HTTP client that trusts this server alone.
func (s *Server) Client() *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.CA())
	return &http.Client{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}},
	}
}
