package main

import "encoding/json"

// The documents of the provider registry protocol.
type (
	discovery   map[string]json.RawMessage
	versionList struct {
		Versions []listedVersion `json:"versions"`
	}
	listedVersion struct {
		Version   string     `json:"version"`
		Protocols []string   `json:"protocols"`
		Platforms []platform `json:"platforms"`
	}
	download struct {
		platform
		Protocols    []string `json:"protocols"`
		Filename     string   `json:"filename"`
		URL          string   `json:"download_url"`
		SumsURL      string   `json:"shasums_url"`
		SignatureURL string   `json:"shasums_signature_url"`
		Sum          string   `json:"shasum"`
		SigningKeys  keyList  `json:"signing_keys"`
	}
	keyList struct {
		Keys []publicKey `json:"gpg_public_keys"`
	}
	publicKey struct {
		ID    string `json:"key_id"`
		Armor string `json:"ascii_armor"`
	}
)

// The documents of the provider network mirror protocol.
type (
	mirrorIndex struct {
		Versions map[string]struct{} `json:"versions"`
	}
	mirrorVersion struct {
		Archives map[string]mirrorArchive `json:"archives"`
	}
	mirrorArchive struct {
		URL    string   `json:"url"`
		Hashes []string `json:"hashes"`
	}
)

// registryManifest tells a public registry which protocol a release speaks.
type registryManifest struct {
	Version  int `json:"version"`
	Metadata struct {
		Protocols []string `json:"protocol_versions"`
	} `json:"metadata"`
}

func manifest() registryManifest {
	m := registryManifest{Version: 1}
	m.Metadata.Protocols = []string{protocol}
	return m
}

// document is any of the JSON documents that a release writes.
type document interface {
	discovery | versionList | download | keyList | mirrorIndex | mirrorVersion | registryManifest
}

func jsonOf[T document](doc T) []byte {
	data, _ := json.MarshalIndent(doc, "", "  ") // these types always encode
	return append(data, '\n')
}
