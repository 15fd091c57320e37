// Package shacrypt hashes passwords as crypt(3) does for the prefix "$5$", which
// every Linux guest accepts and Proxmox VE uses for cloud-init.
package shacrypt

import (
	"bytes"
	"crypto/sha256"
	"regexp"
	"slices"
)

const (
	rounds     = 5000
	saltLength = 16
	alphabet   = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

var hashForm = regexp.MustCompile(`^\$5\$([^$]{1,16})\$[./0-9A-Za-z]{43}$`)

// IsHash reports whether the text has the form that [Hash] returns.
func IsHash(text string) bool { return hashForm.MatchString(text) }

// Matches reports whether hash is a hash of the password.
func Matches(hash, password string) bool {
	parts := hashForm.FindStringSubmatch(hash)
	return parts != nil && Hash(password, parts[1]) == hash
}

// Hash returns "$5$<salt>$<digest>". Only the salt's first 16 characters count.
func Hash(password, salt string) string {
	salt = salt[:min(len(salt), saltLength)]
	digest := firstDigest([]byte(password), []byte(salt))
	p := stretch(sum(bytes.Repeat([]byte(password), len(password))), len(password))
	s := stretch(sum(bytes.Repeat([]byte(salt), 16+int(digest[0]))), len(salt))
	for round := range rounds {
		parts := [][]byte{digest, nil, nil, p}
		if round%2 != 0 {
			parts[0], parts[3] = p, digest
		}
		if round%3 != 0 {
			parts[1] = s
		}
		if round%7 != 0 {
			parts[2] = p
		}
		digest = sum(parts...)
	}
	return "$5$" + salt + "$" + encode(digest)
}

func firstDigest(password, salt []byte) []byte {
	alternate := sum(password, salt, password)
	parts := [][]byte{password, salt, stretch(alternate, len(password))}
	for bits := len(password); bits > 0; bits >>= 1 {
		if bits&1 == 0 {
			parts = append(parts, password)
		} else {
			parts = append(parts, alternate)
		}
	}
	return sum(parts...)
}

func sum(parts ...[]byte) []byte {
	digest := sha256.Sum256(slices.Concat(parts...))
	return digest[:]
}

// stretch repeats a digest up to a length.
func stretch(digest []byte, length int) []byte {
	return bytes.Repeat(digest, length/len(digest)+1)[:length]
}

// encode formats a digest in crypt's own byte order, low bits first.
func encode(digest []byte) string {
	var text []byte
	emit := func(bits, characters int) {
		for range characters {
			text = append(text, alphabet[bits&63])
			bits >>= 6
		}
	}
	for group := range 10 {
		at := func(offset int) int { return int(digest[(group*21+offset)%30]) }
		emit(at(0)<<16|at(10)<<8|at(20), 4)
	}
	emit(int(digest[31])<<8|int(digest[30]), 3)
	return string(text)
}
