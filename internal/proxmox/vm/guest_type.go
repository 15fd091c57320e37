package vm

import "github.com/virtform/virtform/internal/proxmox/driver"

// GuestType returns the behaviour of VMs, for the types that work on a guest by its id.
func GuestType() driver.GuestType { return vmType{} }
