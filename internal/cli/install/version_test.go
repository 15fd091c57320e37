package install

import "testing"

func TestInstalledVersion(t *testing.T) {
	t.Parallel()
	for version, want := range map[string]string{
		"0.1.0":                                "0.1.0",
		"v1.12.0":                              "1.12.0",
		"0.2.0-rc.1":                           "0.2.0-rc.1",
		"dev":                                  "0.0.1",
		"0.0.0-20260102030405-abcdef123456":    "0.0.1",
		"0.1.1-0.20260102030405-abcdef123456":  "0.0.1",
		"0.2.0-rc.1.0.20260102030405-abcdef12": "0.0.1",
		"0.1.0+dirty":                          "0.0.1",
		"0.1.0-3-gabcdef1":                     "0.0.1",
	} {
		if got := Version(version); got != want {
			t.Errorf("%s installs as %s, want %s", version, got, want)
		}
	}
}
