package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

const (
	lowestGuestID = 100
	highestPort   = 65535
)

func arguments() schema.Schema {
	text, secret := generic.TextArgument, generic.SecretArgument
	flag, number := generic.FlagArgument, generic.NumberArgument
	return schema.Schema{
		MarkdownDescription: "Manages virtual machines, containers, and all that they stand on, in Proxmox VE.",
		Attributes: map[string]schema.Attribute{
			"endpoint": text("The address of any node, such as `https://pve.example.com:8006/`. " +
				"Variable: `PROXMOX_VE_ENDPOINT`."),

			"api_token": secret("An API token, as `user@realm!name=secret`. It is preferred to a password. " +
				"Variable: `PROXMOX_VE_API_TOKEN`."),
			"username": text("The user to log in as, with its realm: `root@pam`. " +
				"Variable: `PROXMOX_VE_USERNAME`."),
			"password": secret("That user's password. Beside a token, it serves only for what no token may do, " +
				"and for SSH. Variable: `PROXMOX_VE_PASSWORD`."),
			"otp": secret("The current one-time code of a user with a second factor. " +
				"Variable: `PROXMOX_VE_OTP`."),
			"auth_ticket": secret("A ticket from an earlier login. It is preferred to all other credentials. " +
				"Variable: `PROXMOX_VE_AUTH_TICKET`."),
			"csrf_prevention_token": secret("The token that came with `auth_ticket`. " +
				"Variable: `PROXMOX_VE_CSRF_PREVENTION_TOKEN`."),

			"ca_cert": text("The CA certificates to trust instead of the system's, " +
				"as PEM text or a file's path. A cluster's own CA is `/etc/pve/pve-root-ca.pem` on any node. " +
				"Variable: `PROXMOX_VE_CA_CERT`."),
			"tls_server_name": text("The name that the node's certificate must have, " +
				"when `endpoint` holds another name or an address. Variable: `PROXMOX_VE_TLS_SERVER_NAME`."),
			"min_tls": text("The oldest TLS version to accept, from `1.0` to `1.3`, the default. " +
				"Variable: `PROXMOX_VE_MIN_TLS`."),
			"insecure": flag("Accept any certificate, which gives a warning on every run. " +
				"Variable: `PROXMOX_VE_INSECURE`."),

			"tmp_dir": text("The folder for temporary files, such as a `source_file` fetched from a URL. " +
				"Variable: `PROXMOX_VE_TMPDIR`."),
			"random_vm_ids":      flag("Give a guest without `vm_id` a random free id, instead of the lowest."),
			"random_vm_id_start": number("The lowest random id; 10000 by default.", lowestGuestID, engine.DiskOwner),
			"random_vm_id_end":   number("The highest random id; 99999 by default.", lowestGuestID, engine.DiskOwner),
		},
		Blocks: map[string]schema.Block{"ssh": sshBlock()},
	}
}

func sshBlock() schema.Block {
	text, secret, flag := generic.TextArgument, generic.SecretArgument, generic.FlagArgument
	return schema.ListNestedBlock{
		MarkdownDescription: "How to log in to the nodes, for the few jobs that the API does not offer: " +
			"storing snippets and backups, and making a disk from `iso` content. At most one block.",
		Validators: []validator.List{listvalidator.SizeAtMost(1)},
		NestedObject: schema.NestedBlockObject{
			Attributes: map[string]schema.Attribute{
				"username": text("The user on the nodes; by default the API's, if that is in the realm `pam`. " +
					"Any but `root` needs `sudo` without a password. Variable: `PROXMOX_VE_SSH_USERNAME`."),
				"password": secret("That user's password; by default the API's, for a `pam` user. " +
					"Variable: `PROXMOX_VE_SSH_PASSWORD`."),
				"private_key": secret("A private key without a passphrase, as PEM text. " +
					"Variable: `PROXMOX_VE_SSH_PRIVATE_KEY`."),
				"agent": flag("Log in with the keys of an SSH agent, before trying a key or password. " +
					"Variable: `PROXMOX_VE_SSH_AGENT`."),
				"agent_socket": text("The agent's socket. Variable: `PROXMOX_VE_SSH_AUTH_SOCK`, " +
					"or else `SSH_AUTH_SOCK`."),
				"agent_forwarding": flag("Offer the agent to commands on the node. " +
					"Variable: `PROXMOX_VE_SSH_AGENT_FORWARDING`."),
				"known_hosts": text("The nodes' host keys, as `known_hosts` lines or the path of such a file; " +
					"any other key is refused. By default `~/.ssh/known_hosts` is used: " +
					"a changed key is refused and a new host is added. Variable: `PROXMOX_VE_SSH_KNOWN_HOSTS`."),
				"socks5_server": text("A SOCKS5 proxy to connect through, as `host:port`. " +
					"Variable: `PROXMOX_VE_SSH_SOCKS5_SERVER`."),
				"socks5_username": text("The proxy's user. Variable: `PROXMOX_VE_SSH_SOCKS5_USERNAME`."),
				"socks5_password": secret("The proxy's password. Variable: `PROXMOX_VE_SSH_SOCKS5_PASSWORD`."),
				"node_address_source": text("Where a node's address comes from: `api`, the default, "+
					"takes that of the interface with the default route, "+
					"and `dns` resolves the node's name.", stringvalidator.OneOf("api", "dns")),
			},
			Blocks: map[string]schema.Block{"node": schema.ListNestedBlock{
				MarkdownDescription: "A node whose SSH server is at another address or port.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					"name": schema.StringAttribute{
						Required: true, MarkdownDescription: "The node's name in the cluster.",
					},
					"address": text("Its host name or IP address; by default found as `node_address_source` says."),
					"port":    generic.NumberArgument("Its SSH port; 22 by default.", 1, highestPort),
				}},
			}},
		},
	}
}
