package mac_test

import (
	"testing"

	"github.com/virtform/virtform/internal/attr/mac"
)

func TestEverySpellingGivesTheSameAddress(t *testing.T) {
	t.Parallel()
	const want = "bc:24:11:aa:bb:02"
	spellings := []string{want, "BC:24:11:AA:BB:02", "BC-24-11-AA-BB-02", "bc24.11aa.bb02", " " + want + "\r\n"}
	for _, text := range spellings {
		if got, err := mac.Parse(text); got != want || err != nil || !mac.Same(text, want) {
			t.Errorf("Parse(%q) = %q, %v", text, got, err)
		}
	}
}

func TestInvalidAddressesAreRejected(t *testing.T) {
	t.Parallel()
	invalid := []string{"", "bc:24:11:aa:bb", "01:00:5e:00:00:01", "02:00:5e:10:00:00:00:01", "bc-24:11-aa:bb-02"}
	for _, text := range invalid {
		if got, err := mac.Parse(text); err == nil || mac.Normalize(text) != text {
			t.Errorf("Parse(%q) = %q, %v", text, got, err)
		}
	}
}
