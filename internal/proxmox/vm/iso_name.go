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

// isoName is the file name of a cloud-init ISO without ".iso", and also the guest's instance id.
// The engine never returns a file's content, so the name is all that a plan can compare.
// Anyone who may list the storage sees it, so nothing in it depends on the password.
type isoName struct {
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

// isoVolumePattern matches a cloud-init ISO. Legacy names have only the salt after the fingerprint.
var isoVolumePattern = regexp.MustCompile(
	`:iso/vm-(\d+)-cidata-([0-9a-f]+)-(?:([0-9a-f]{8})([0-9a-f]{8})([0-9a-f]{4})|([0-9a-f]+))\.iso$`)

// parseISOName parses an ISO's name. It returns the zero value for any other volume.
func parseISOName(image volume) isoName {
	match := isoVolumePattern.FindStringSubmatch(string(image))
	if match == nil {
		return isoName{}
	}
	id, _ := strconv.ParseInt(match[1], 10, 64)
	return isoName{
		vmID:        id,
		fingerprint: match[2],
		owner:       match[3],
		salt:        cmp.Or(match[4], match[6]),
		textsHash:   match[5],
	}
}

func (n isoName) String() string {
	return fmt.Sprintf("vm-%d-cidata-%s-%s%s%s", n.vmID, n.fingerprint, n.owner, n.salt, n.textsHash)
}

// isLegacy reports whether the image was named by [legacyFingerprint].
func (n isoName) isLegacy() bool { return n.owner == "" }

func newISOName(vm *driver.Guest, desired driver.Desired) (isoName, error) {
	name := isoName{vmID: vm.ID, fingerprint: isoFingerprint(vm, desired), owner: isoOwner(vm)}
	name.salt = digest(4, rand.Text())
	var err error
	name.textsHash, err = hashTexts(desired.Values, name.salt)
	return name, err
}

func digest(length int, texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return hex.EncodeToString(sum[:length])
}

func isoOwner(vm *driver.Guest) string {
	return digest(4, strings.ToLower(vm.Text("smbios1", "uuid")))
}

// isISOBuiltFor reports whether the image's name proves that it was made for this very VM.
func isISOBuiltFor(vm *driver.Guest, image volume) bool {
	name := parseISOName(image)
	return name.vmID == vm.ID && name.owner == isoOwner(vm) && vm.Text("smbios1", "uuid") != ""
}

// isoFingerprint hashes the inputs that are not secret. It must never change for the same inputs, or every
// guest would run its first-boot set-up again after an upgrade of the provider.
func isoFingerprint(vm *driver.Guest, desired driver.Desired) string {
	settings := isoSettings(vm, desired)
	inputs := []string{
		settings.Name, string(settings.Format),
		strconv.FormatBool(settings.Windows), strconv.FormatBool(settings.Upgrade),
		settings.Account.Name, strings.Join(settings.Account.Keys, "\n"), strings.Join(settings.DNS.Search, " "),
	}
	if !hasSecret(desired.Values.Object("initialization"), "network_data") {
		inputs = append(inputs, strings.Join(settings.DNS.Servers, " "))
		for _, nic := range settings.ConfiguredNICs() {
			inputs = append(inputs, strconv.Itoa(nic.Index), nic.MAC,
				nic.IPv4.Address, nic.IPv4.Gateway, nic.IPv6.Address, nic.IPv6.Gateway)
		}
	}
	return digest(5, inputs...)
}

func plainTexts(values tfvalue.Object) []string {
	texts := make([]string, len(dataAttributes))
	for i, name := range dataAttributes {
		texts[i] = values.String("initialization." + name)
	}
	return texts
}

// hashTexts hashes the user, vendor and network data. The hash is salted, slow and only two bytes long,
// because the texts may hold passwords too. Write-only texts are left out.
func hashTexts(values tfvalue.Object, salt string) (string, error) {
	const rounds, length = 50_000, 2
	hash, err := pbkdf2.Key(sha256.New, fmt.Sprintf("%q", plainTexts(values)), []byte(salt), rounds, length)
	return hex.EncodeToString(hash), err
}

// isoMatchesPlan reports whether the planned inputs are still those that the image was built from.
func isoMatchesPlan(cs *driver.ChangeSet, name isoName) bool {
	after := cs.After()
	switch {
	case secretChanged(cs.Desired, passwordPath) || slices.ContainsFunc(dataAttributes, versionChanged(cs.Desired)):
		return false
	case name.isLegacy():
		return name.fingerprint == legacyFingerprint(after, cs.Values) && !formatEdited(cs)
	case name.fingerprint != isoFingerprint(after, cs.Desired):
		return false
	case usesISO(cs.Prior):
		return slices.Equal(plainTexts(cs.Values), plainTexts(cs.Prior))
	}
	hash, err := hashTexts(cs.Values, name.salt)
	return err == nil && hash == name.textsHash
}

// versionChanged returns a test for whether a text that is or was write-only must be sent.
func versionChanged(desired driver.Desired) func(name string) bool {
	return func(name string) bool {
		path := "initialization." + name
		hasVersion := desired.Values.Known(path+"_wo_version") || desired.Prior.Known(path+"_wo_version")
		return hasVersion && secretChanged(desired, path)
	}
}
