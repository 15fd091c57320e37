// Package acceptance tests the main features of both providers. It runs on the
// simulators, or with TF_ACC=1 on the engine that the provider's variables name,
// where it touches only what it made. See docs/check.md.
//
// To try another feature, add a step to a scenario in ovirt_test.go or proxmox_test.go.
package acceptance
