// Package contract tests the promises that every guest keeps, on ovirt_vm, the Proxmox VE VM and the
// container alike. A row of the contract table is written once, against the interface platform.
// The sweep strikes each request of a create, a restarting update and a destroy with each fault.
package contract
