package proxmox

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"time"
)

const certificateLifetime = 90 * 24 * time.Hour

// keyPair is a certificate with its key in PEM form.
type keyPair struct {
	certificate *x509.Certificate
	key         string
}

// certificates holds the certificates that the nodes report. They do not affect the simulator's own TLS certificate.
type certificates struct{ own, custom map[*node]*keyPair }

func (s *certificates) setUp(*cluster) { s.own, s.custom = map[*node]*keyPair{}, map[*node]*keyPair{} }

func (r *request) customCertificates() map[*node]*keyPair {
	return stateOf[certificates](r.cluster).custom
}

func init() {
	register(routes{
		"GET /nodes/{node}/certificates/info":      listCertificates,
		"POST /nodes/{node}/certificates/custom":   uploadCertificate,
		"DELETE /nodes/{node}/certificates/custom": noData(deleteCertificate),
	})
}

// issueCertificate creates a certificate for the names, signed with its own new key.
func issueCertificate(issuer string, names ...string) (*keyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: names[0]},
		DNSNames:  names,
		NotBefore: now,
		NotAfter:  now.Add(certificateLifetime),
	}
	parent := &x509.Certificate{Subject: pkix.Name{CommonName: issuer}}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), key)
	if err != nil {
		return nil, err
	}
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	certificate, err := x509.ParseCertificate(der)
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	return &keyPair{certificate, string(keyPEM)}, firstError(keyErr, err)
}

// info describes the certificate for a response. Only the first certificate of a file is reported.
func (p *keyPair) info(filename string) object {
	c := p.certificate
	names := append([]string{}, c.DNSNames...)
	for _, address := range c.IPAddresses {
		names = append(names, address.String())
	}
	info := object{
		"filename": filename, "fingerprint": fingerprintOf(c.Raw), "san": names,
		"issuer": "/CN=" + c.Issuer.CommonName, "subject": "/CN=" + c.Subject.CommonName,
		"notbefore": c.NotBefore.Unix(), "notafter": c.NotAfter.Unix(),
		"pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw})),
	}
	switch key := c.PublicKey.(type) {
	case *rsa.PublicKey:
		info["public-key-type"], info["public-key-bits"] = "rsaEncryption", key.N.BitLen()
	case *ecdsa.PublicKey:
		info["public-key-type"], info["public-key-bits"] = "id-ecPublicKey", key.Params().BitSize
	}
	return info
}

func listCertificates(r *request) (any, error) {
	own := stateOf[certificates](r.cluster).own
	if own[r.node] == nil {
		pair, err := issueCertificate("Proxmox Virtual Environment", r.node.name)
		if err != nil {
			return nil, err
		}
		own[r.node] = pair
	}
	rows := []object{own[r.node].info("pve-ssl.pem")}
	if custom := r.customCertificates()[r.node]; custom != nil {
		rows = append(rows, custom.info("pveproxy-ssl.pem"))
	}
	return rows, nil
}

func uploadCertificate(r *request) (any, error) {
	old := r.customCertificates()[r.node]
	switch {
	case old == nil && r.params["key"] == "":
		return nil, badParam("key", "Attempted to upload custom certificate without (existing) key.")
	case old != nil && !r.params.flag("force"):
		return nil, failf("Custom certificate file exists but force flag is not set.")
	}
	key := cmp.Or(r.params["key"], cmp.Or(old, &keyPair{}).key)
	loaded, err := tls.X509KeyPair([]byte(r.params["certificates"]), []byte(key))
	if err != nil {
		return nil, failf("Setting certificate files failed - key does not match the certificate (chain)")
	}
	pair := &keyPair{loaded.Leaf, key}
	r.customCertificates()[r.node] = pair
	return pair.info("pveproxy-ssl.pem"), nil
}

func deleteCertificate(r *request) error {
	delete(r.customCertificates(), r.node)
	return nil
}
