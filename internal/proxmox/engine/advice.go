package engine

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

const endpointAdvice = `check the provider's endpoint, which has the form "https://pve.example.com:8006/"`

var connectionAdvice = map[transport.Problem]string{
	transport.Unreachable: endpointAdvice,
	transport.UnknownCA:   "set ca_cert to the cluster's CA, which is /etc/pve/pve-root-ca.pem on a node",
	transport.WrongName:   "use one of its names in endpoint, or set tls_server_name",
	transport.BadTLS:      "check the node's certificate, and min_tls",
}

// withSettingsAdvice adds the provider argument to check to the error of a failed connection.
func withSettingsAdvice(err error) error {
	advice, ok := connectionAdvice[transport.ProblemOf(err)]
	if !ok || errors.As(err, new(advisedError)) {
		return err
	}
	return advisedError{fmt.Errorf("%w; %s", err, advice)}
}

// advisedError marks an error that already has advice. A failed login passes through two calls, and would
// otherwise get the advice twice.
type advisedError struct{ error }

func (a advisedError) Unwrap() error { return a.error }

var failedCheck = regexp.MustCompile(`Permission check failed \((/[^,]*), ([\w.|]+)\)`)

// advise returns what the user can do about a fault, or "" if there is no advice for it.
func (c *Client) advise(f *Fault, path Path, params wire.Object) string {
	switch {
	case errors.Is(f, ErrCredentials):
		return fmt.Sprintf("The credentials of %q were refused; check the provider's %s.",
			c.session.user, c.session.secretArguments)
	case errors.Is(f, ErrPermission) && createsPrivilegedContainer(f, path, params):
		return fmt.Sprintf("The container is privileged, so its root is the node's root. Set unprivileged = true. "+
			"Only if it must be privileged, grant %q the privilege Sys.Modify on /.", c.session.user)
	case errors.Is(f, ErrPermission):
		if needed := neededPrivilege(f, path, params); needed != "" {
			return fmt.Sprintf("Grant %q the privilege %s.", c.session.user, needed)
		}
	case errors.Is(f, ErrRootOnly):
		return `Set the provider's username to "root@pam" with its password; no API token counts as root.`
	case errors.Is(f, ErrNoTokens):
		return "Give the provider a username and password as well."
	case errors.Is(f, ErrMigratedToRules):
		return `Proxmox VE 9 has rules in place of HA groups; use a proxmox_harule of type "node-affinity".`
	case errors.Is(f, ErrUnexplained):
		return "A proxy may have dropped the reason, which older versions send in the HTTP reason phrase alone. " +
			"Update Proxmox VE, or let the proxy pass the phrase on."
	case errors.Is(f, ErrNoStorage):
		return "Check datastore_id against the output of: pvesm status"
	case errors.Is(f, ErrStorageUnavailable):
		return "Check that the storage is enabled and active on the node, with: pvesm status"
	case errors.Is(f, ErrNodeDown) && path.node() != "":
		return fmt.Sprintf("Node %q does not answer.", path.node())
	case strings.Contains(f.Message, "hostname lookup"):
		return fmt.Sprintf("Check that the cluster has a node named %q.", path.node())
	case strings.Contains(f.Message, "invalid lock token"):
		return "Someone holds the SDN lock; wait for them, or release it with: pvesh delete /cluster/sdn/lock --force 1"
	}
	return ""
}

func createsPrivilegedContainer(f *Fault, path Path, params wire.Object) bool {
	privileged := path.is(api.PostNodeLxc("").Call) && !params.Bool("unprivileged")
	return privileged && strings.Contains(f.Message, "(/, Sys.Modify)")
}

// neededPrivilege returns the missing privilege and its access path, or "" if they are not known. When a
// permission check has alternatives, the cluster's message names nothing, so the request's path decides.
func neededPrivilege(f *Fault, path Path, params wire.Object) string {
	if check := failedCheck.FindStringSubmatch(f.Message); check != nil {
		return strings.ReplaceAll(check[2], "|", " or ") + " on " + check[1]
	}
	switch {
	case path.is(api.PostNodeQemu("").Call), path.is(api.PostNodeLxc("").Call):
		return "VM.Allocate on /vms/" + params.String("vmid")
	case path.is(api.PostNodeQemuClone("", 0).Call), path.is(api.PostNodeLxcClone("", 0).Call):
		return fmt.Sprintf("VM.Clone on /vms/%s and VM.Allocate on /vms/%s", path.Args[1], params.String("newid"))
	case path.is(api.GetNodeQueryUrlMetadata("").Call):
		return "Sys.AccessNetwork on /nodes/" + path.node()
	case path.is(api.PostNodeStorageDownloadUrl("", "").Call):
		return fmt.Sprintf("Datastore.AllocateTemplate on /storage/%s and Sys.AccessNetwork on /nodes/%s",
			path.Args[1], path.node())
	}
	return ""
}
