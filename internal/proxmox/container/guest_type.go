package container

import "github.com/virtform/virtform/internal/proxmox/driver"

// GuestType returns the behaviour of containers, for the types that work on a guest by its id.
func GuestType() driver.GuestType { return containerType{} }
