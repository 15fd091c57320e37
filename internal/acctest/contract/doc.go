// Package contract tests the promises that every guest keeps, on ovirt_vm, the Proxmox VE VM and the
// container alike. Each row of the contract table is written once, against the platform interface.
// The sweep injects each kind of fault into each request of a create, an update that restarts, and a destroy.
package contract
