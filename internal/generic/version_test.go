package generic

import "testing"

func TestMatchVersion(t *testing.T) {
	described := []string{"4.4.10", "4.5.3", "4.5.7", "zvirt-4.4"}
	for actual, want := range map[string]string{
		"4.5.5-1.73.el9": "4.5.3", "4.5.7": "4.5.7", "4.5.9": "4.5.7", "4.4.3": "4.4.10", "4.4.10.6": "4.4.10",
		"zvirt-4.4": "zvirt-4.4", "4.6.0": "", "Other 4.5.7": "",
	} {
		if got := MatchVersion(described, actual); got != want {
			t.Errorf("%s: got %q, want %q", actual, got, want)
		}
	}
}
