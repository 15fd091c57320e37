// Package database plays the software of the guide "Golden images", which a simulator's VMs do not run. It
// publishes the images, and answers each VM's health check according to the image on the disk that the VM booted.
package database

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// BadImage is the name of an image whose database never comes up.
const BadImage = "db-broken"

// startupTime is how long a database on a new boot disk takes to answer after it is first asked, so that a rollout
// which does not wait for it is noticed.
const startupTime = 150 * time.Millisecond

// VM is a VM as a simulator holds it.
type VM struct {
	Name, ID, MAC string
	// BootDisk and DataDisk change even if a new disk has the name of the old one.
	BootDisk, DataDisk string
	// Image is the name of the image on the boot disk.
	Image   string
	Running bool
	Boots   int
}

// Fleet serves the images and the health checks on loopback.
type Fleet struct {
	*httptest.Server
	vms func() []VM

	mu sync.Mutex
	// firstAsked is keyed by boot disk.
	firstAsked map[string]time.Time
	// asked and answered hold the VMs whose database has been asked, and has answered, since their last boot.
	asked, answered map[VM]bool
	history         []string
}

// Start serves the fleet that vms lists.
func Start(vms func() []VM) *Fleet {
	f := &Fleet{vms: vms, firstAsked: map[string]time.Time{}, asked: map[VM]bool{}, answered: map[VM]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health/{vm}", f.serveHealth)
	mux.HandleFunc("GET /images/{file}", func(w http.ResponseWriter, r *http.Request) {
		file := imageFile(strings.TrimSuffix(r.PathValue("file"), ".raw.gz"))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file))
	})
	f.Server = httptest.NewServer(mux)
	return f
}

// imageFile returns a compressed raw image that starts with its name.
func imageFile(name string) []byte {
	disk := make([]byte, 1<<20)
	copy(disk, name)
	var file bytes.Buffer
	writer := gzip.NewWriter(&file)
	_, _ = writer.Write(disk) // Writing to a buffer cannot fail.
	_ = writer.Close()
	return file.Bytes()
}

func imageOn(disk string) string {
	name, _, _ := strings.Cut(disk, "\x00")
	return name
}

// Variables returns the guide's terraform.tfvars for an image.
func (f *Fleet) Variables(image string) string {
	return fmt.Sprintf("image = { url = %q, checksum = \"sha256:%x\" }\n",
		f.URL+"/images/"+image+".raw.gz", sha256.Sum256(imageFile(image)))
}

// Override returns an override file that points the guide's ready_check at this fleet. Only the check of
// [BadImage] has a short timeout. The old disk that it is rolled back to passes at the first attempt.
func (f *Fleet) Override(vmType string) string {
	host, port, _ := net.SplitHostPort(f.Listener.Addr().String())
	return fmt.Sprintf(`resource %q "db" {
  ready_check = {
    host    = %q
    port    = %s
    path    = "/health/db-${count.index + 1}"
    timeout = strcontains(var.image.url, %q) ? "2s" : "2m"
  }
}
`, vmType, host, port, BadImage)
}

// VMs returns the VMs in the order of their names.
func (f *Fleet) VMs() []VM {
	vms := slices.DeleteFunc(f.vms(), func(vm VM) bool { return !strings.HasPrefix(vm.Name, "db-") })
	slices.SortFunc(vms, func(a, b VM) int { return strings.Compare(a.Name, b.Name) })
	return vms
}

func (f *Fleet) serveHealth(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	vms := f.VMs()
	i := slices.IndexFunc(vms, func(vm VM) bool { return vm.Name == r.PathValue("vm") && vm.Running })
	if i < 0 {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	vm := vms[i]
	if _, known := f.firstAsked[vm.BootDisk]; !known {
		f.firstAsked[vm.BootDisk] = time.Now()
	}
	if !f.asked[vm] {
		f.asked[vm] = true
		f.history = append(f.history, vm.Name+" booted "+vm.Image)
	}
	if vm.Image == BadImage || time.Since(f.firstAsked[vm.BootDisk]) < startupTime {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if f.answered[vm] {
		return
	}
	f.answered[vm] = true
	event := vm.Name + " answers"
	for _, other := range vms {
		if !f.answered[other] {
			event += ", while " + other.Name + " is down"
		}
	}
	f.history = append(f.history, event)
}

// TakeHistory returns what the health checks have seen since the last call.
func (f *Fleet) TakeHistory() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	history := f.history
	f.history = nil
	return history
}
