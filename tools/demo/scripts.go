package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/virtform/virtform/internal/transport/wire"
)

// script is one engine's part of the demo.
type script struct {
	example, vmType string
	// drift changes the only VM through the engine's API, as the web UI would.
	drift    func(ctx context.Context, env map[string]string) error
	simulate func() (simulated, error)
}

var scripts = map[string]script{
	"ovirt": {"examples/resources/ovirt_vm/resource.tf", "ovirt_vm", driftOvirt, simulateOvirt},
	"proxmox": {
		"examples/resources/proxmox_virtual_environment_vm/resource.tf", "proxmox_virtual_environment_vm",
		driftProxmox, simulateProxmox,
	},
}

func driftOvirt(ctx context.Context, env map[string]string) error {
	a := administrator{env["OVIRT_URL"], func(r *http.Request) {
		r.SetBasicAuth(env["OVIRT_USERNAME"], env["OVIRT_PASSWORD"])
	}}
	vms, err := a.call(ctx, http.MethodGet, "/vms?follow=nics,disk_attachments", "")
	if err != nil {
		return err
	}
	vm := vms.Objects("vm")[0]
	path := "/vms/" + vm.String("id")
	errs := []error{
		a.change(ctx, "rename it", path, `{"name": "renamed-by-hand"}`),
		a.change(ctx, "unplug its NIC", path+"/nics/"+vm.Objects("nics.nic")[0].String("id"), `{"plugged": false}`),
	}
	for _, disk := range vm.Objects("disk_attachments.disk_attachment") {
		if !disk.Bool("bootable") {
			errs = append(errs, a.change(ctx, "deactivate its data disk", path+"/diskattachments/"+disk.String("id"),
				`{"active": false}`))
		}
	}
	return errors.Join(errs...)
}

func driftProxmox(ctx context.Context, env map[string]string) error {
	a := administrator{strings.TrimSuffix(env["PROXMOX_VE_ENDPOINT"], "/") + "/api2/json",
		func(r *http.Request) { r.Header.Set("Authorization", "PVEAPIToken="+env["PROXMOX_VE_API_TOKEN"]) }}
	guests, err := a.call(ctx, http.MethodGet, "/cluster/resources?type=vm", "")
	if err != nil {
		return err
	}
	vm := guests.Objects("data")[0]
	path := fmt.Sprintf("/nodes/%s/qemu/%d/config", vm.String("node"), vm.Int("vmid"))
	config, err := a.call(ctx, http.MethodGet, path, "")
	if err != nil {
		return err
	}
	return errors.Join(
		a.change(ctx, "rename it", path, `{"name": "renamed-by-hand"}`),
		a.change(ctx, "disconnect its NIC", path, fmt.Sprintf(`{"net0": %q}`, config.String("data.net0")+",link_down=1")),
		a.change(ctx, "queue more cores for its next boot", path, `{"cores": 8}`))
}

// administrator calls a simulator's API.
type administrator struct {
	root      string
	authorize func(*http.Request)
}

func (a administrator) change(ctx context.Context, what, path, body string) error {
	fmt.Printf("%s: PUT %s %s\n", what, path, body)
	_, err := a.call(ctx, http.MethodPut, path, body)
	return err
}

func (a administrator) call(ctx context.Context, method, path, body string) (wire.Object, error) {
	req, err := http.NewRequestWithContext(ctx, method, a.root+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("Content-Type", "application/json")
	a.authorize(req)
	// The simulator is this program's own child, on loopback.
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	response, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		return nil, errors.Join(err, fmt.Errorf("%s %s: %s %s", method, path, resp.Status, response))
	}
	return wire.Decode(response)
}
