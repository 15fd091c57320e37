package vm

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// seedName is the file name of a cloud-init ISO without ".iso", and also the guest's instance id.
// The engine never returns a file's content, so the name is all that a plan can compare.
// Anyone who may list the storage sees it, so nothing in it depends on the password.
type seedName struct {
	vmID int64
	// fingerprint is a hash of the inputs that are not secret.
	fingerprint string
	// owner distinguishes this VM's ISOs from those of another VM that has or had the same id.
	owner string
	// salt is random, so that a change of a secret alone gives a new name.
	salt string
	// textsHash lets a VM that was imported without its texts notice that the declared ones differ.
	textsHash string
}

// seedVolume matches a cloud-init ISO. Legacy names have only the salt after the fingerprint.
var seedVolume = regexp.MustCompile(
	`:iso/vm-(\d+)-cidata-([0-9a-f]+)-(?:([0-9a-f]{8})([0-9a-f]{8})([0-9a-f]{4})|([0-9a-f]+))\.iso$`)

// parseSeedName parses an ISO's name. It returns the zero value for any other volume.
func parseSeedName(image volume) seedName {
	match := seedVolume.FindStringSubmatch(string(image))
	if match == nil {
		return seedName{}
	}
	id, _ := strconv.ParseInt(match[1], 10, 64)
	return seedName{
		vmID:        id,
		fingerprint: match[2],
		owner:       match[3],
		salt:        cmp.Or(match[4], match[6]),
		textsHash:   match[5],
	}
}

func (n seedName) String() string {
	return fmt.Sprintf("vm-%d-cidata-%s-%s%s%s", n.vmID, n.fingerprint, n.owner, n.salt, n.textsHash)
}

// isLegacy reports whether the image was named by [legacyFingerprint].
func (n seedName) isLegacy() bool { return n.owner == "" }

func newSeedName(vm *driver.Guest, want driver.Want) (seedName, error) {
	name := seedName{vmID: vm.ID, fingerprint: seedFingerprint(vm, want), owner: seedOwner(vm)}
	name.salt = digest(4, rand.Text())
	var err error
	name.textsHash, err = hashTexts(want.Values, name.salt)
	return name, err
}

func digest(length int, texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return hex.EncodeToString(sum[:length])
}

func seedOwner(vm *driver.Guest) string {
	return digest(4, strings.ToLower(vm.Text("smbios1", "uuid")))
}

// madeSeed reports whether the image's name proves that it was made for this very VM.
func madeSeed(vm *driver.Guest, image volume) bool {
	name := parseSeedName(image)
	return name.vmID == vm.ID && name.owner == seedOwner(vm) && vm.Text("smbios1", "uuid") != ""
}

// seedFingerprint must never change for the same inputs, or every guest would run its first-boot
// set-up again after an upgrade of the provider.
func seedFingerprint(vm *driver.Guest, want driver.Want) string {
	settings := seedSettings(vm, want)
	inputs := []string{
		settings.Name, string(settings.Format),
		strconv.FormatBool(settings.Windows), strconv.FormatBool(settings.Upgrade),
		settings.Account.Name, strings.Join(settings.Account.Keys, "\n"), strings.Join(settings.DNS.Search, " "),
	}
	if !hasSecret(want.Values.Object("initialization"), "network_data") {
		inputs = append(inputs, strings.Join(settings.DNS.Servers, " "))
		for _, nic := range settings.ConfiguredNICs() {
			inputs = append(inputs, strconv.Itoa(nic.Index), nic.MAC,
				nic.IPv4.Address, nic.IPv4.Gateway, nic.IPv6.Address, nic.IPv6.Gateway)
		}
	}
	return digest(5, inputs...)
}

func plainTexts(values tfvalue.Object) []string {
	texts := make([]string, len(seedTexts))
	for i, name := range seedTexts {
		texts[i] = values.String("initialization." + name)
	}
	return texts
}

// hashTexts is salted, slow and only two bytes long, because the texts may hold passwords too.
// Write-only texts are left out.
func hashTexts(values tfvalue.Object, salt string) (string, error) {
	const rounds, length = 50_000, 2
	hash, err := pbkdf2.Key(sha256.New, fmt.Sprintf("%q", plainTexts(values)), []byte(salt), rounds, length)
	return hex.EncodeToString(hash), err
}

// describesSeed reports whether the planned inputs are still those that the image was built from.
func describesSeed(d *driver.Draft, name seedName) bool {
	after := d.After()
	switch {
	case secretChanged(d.Want, passwordPath) || slices.ContainsFunc(seedTexts, versionChanged(d.Want)):
		return false
	case name.isLegacy():
		return name.fingerprint == legacyFingerprint(after, d.Values) && !formatEdited(d)
	case name.fingerprint != seedFingerprint(after, d.Want):
		return false
	case usesSeed(d.Prior):
		return slices.Equal(plainTexts(d.Values), plainTexts(d.Prior))
	}
	hash, err := hashTexts(d.Values, name.salt)
	return err == nil && hash == name.textsHash
}

// versionChanged returns a test for whether a text that is or was write-only is to be sent.
func versionChanged(want driver.Want) func(name string) bool {
	return func(name string) bool {
		path := "initialization." + name
		hasVersion := want.Values.Known(path+"_wo_version") || want.Prior.Known(path+"_wo_version")
		return hasVersion && secretChanged(want, path)
	}
}
