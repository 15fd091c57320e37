package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
)

const (
	signatureSuffix = ".sig"
	keyAdvice       = "set SIGNING_KEY to an exported private key's file, or GPG_FINGERPRINT to a key in gpg's keyring"
)

// signingKey makes the detached, binary OpenPGP signatures that registries serve.
type signingKey struct {
	id     string
	public string // ASCII-armored
	sign   func(ctx context.Context, data []byte) ([]byte, error)
}

// loadKey returns the key that the environment names, or nil if it names none.
// It signs once, so that a key which cannot sign fails before the build.
func loadKey(ctx context.Context, getenv func(string) string) (key *signingKey, err error) {
	variable := "SIGNING_KEY"
	switch {
	case getenv(variable) != "":
		key, err = keyFromFile(getenv(variable), getenv("SIGNING_PASSPHRASE"))
	case getenv("GPG_FINGERPRINT") != "":
		variable = "GPG_FINGERPRINT"
		key, err = keyFromGPG(ctx, getenv(variable))
	default:
		return nil, nil
	}
	if err == nil {
		_, err = key.sign(ctx, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	return key, nil
}

func keyFromFile(path, passphrase string) (*signingKey, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		// The error would quote the value, which may be the key itself.
		return nil, fmt.Errorf("cannot read the file that it names: %w", errors.Unwrap(err))
	}
	entity, err := readEntity(data)
	if err != nil {
		return nil, err
	}
	if entity.PrivateKey == nil {
		return nil, errors.New("the file holds a public key; export the private one with gpg --export-secret-keys")
	}
	if err := entity.DecryptPrivateKeys([]byte(passphrase)); err != nil {
		return nil, errors.New("the key is locked; set SIGNING_PASSPHRASE to its passphrase")
	}
	return newKey(entity, func(_ context.Context, data []byte) ([]byte, error) {
		var signature bytes.Buffer
		err := openpgp.DetachSign(&signature, entity, bytes.NewReader(data), nil)
		return signature.Bytes(), err
	})
}

func keyFromGPG(ctx context.Context, fingerprint string) (*signingKey, error) {
	public, err := gpg(ctx, nil, "--export", "--", fingerprint)
	if err != nil {
		return nil, err
	}
	entity, err := readEntity(public)
	if err != nil {
		return nil, err
	}
	return newKey(entity, func(ctx context.Context, data []byte) ([]byte, error) {
		return gpg(ctx, data, "--local-user", fingerprint, "--detach-sign", "--no-armor")
	})
}

func gpg(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "gpg", append([]string{"--batch"}, args...)...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("gpg: %w\n%s", err, stderr.String())
	}
	return output, nil
}

// readEntity reads exactly one key, armored or not.
func readEntity(data []byte) (*openpgp.Entity, error) {
	read := openpgp.ReadKeyRing
	if bytes.Contains(data, []byte("-----BEGIN PGP")) {
		read = openpgp.ReadArmoredKeyRing
	}
	entities, err := read(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("not an OpenPGP key: %w", err)
	}
	if len(entities) != 1 {
		return nil, fmt.Errorf("found %d keys, not one", len(entities))
	}
	return entities[0], nil
}

func newKey(entity *openpgp.Entity, sign func(context.Context, []byte) ([]byte, error)) (*signingKey, error) {
	var public strings.Builder
	writer, err := armor.Encode(&public, openpgp.PublicKeyType, nil)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(entity.Serialize(writer), writer.Close()); err != nil {
		return nil, err
	}
	return &signingKey{id: entity.PrimaryKey.KeyIdString(), public: public.String(), sign: sign}, nil
}
