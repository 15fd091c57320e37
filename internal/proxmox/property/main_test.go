package property_test

import (
	"flag"
	"log"
	"testing"
)

// TestMain fixes the seed of the properties; -rapid.seed=0 draws a random one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
