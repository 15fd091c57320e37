package guest_test

import (
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/guest"
)

func TestUsableAddressesComeOnceAndIPv4First(t *testing.T) {
	got := guest.UsableAddresses([]string{
		"127.0.0.1", "fe80::1", "2001:db8::5", "169.254.0.9", "10.0.0.2", "junk", "::1", "10.0.0.2", "0.0.0.0",
	})
	if want := []string{"10.0.0.2", "2001:db8::5"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABridgeStandsInOnlyForANICWithoutAnAddress(t *testing.T) {
	const ownMAC = "bc:24:11:00:00:01"
	nic := guest.Interface{Name: "eth0", MAC: "BC-24-11-00-00-01", Addresses: []string{"10.0.0.5"}}
	bareNIC := guest.Interface{Name: "eth0", MAC: ownMAC, Addresses: []string{"fe80::1"}}
	other := func(name, address string) guest.Interface {
		return guest.Interface{Name: name, MAC: "02:00:00:00:00:09", Addresses: []string{address}}
	}
	for name, c := range map[string]struct {
		interfaces []guest.Interface
		want       []string
	}{
		"the NIC wins":     {[]guest.Interface{other("br0", "10.0.0.6"), nic}, []string{"10.0.0.5"}},
		"a bridge":         {[]guest.Interface{bareNIC, other("br0", "10.0.0.6")}, []string{"10.0.0.6"}},
		"a VLAN on a bond": {[]guest.Interface{bareNIC, other("bond0.20", "10.0.0.7")}, []string{"10.0.0.7"}},
		"Docker's bridge":  {[]guest.Interface{bareNIC, other("docker0", "172.17.0.1")}, nil},
		"a Docker network": {[]guest.Interface{bareNIC, other("br-1a2b3c4d5e6f", "172.18.0.1")}, nil},
	} {
		if got := guest.ReachableAddresses([]string{ownMAC}, c.interfaces); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
