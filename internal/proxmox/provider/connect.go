package provider

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/nodessh"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// This is the default range of random guest ids.
const (
	firstRandomID = 10000
	lastRandomID  = 99999
)

// Connect builds the client from the provider's arguments, which may be nil, and its environment variables. It
// sends no request, and returns nil after an error.
func Connect(
	arguments tfvalue.Object, version string, getenv func(string) string, diags *diag.Diagnostics,
) *engine.Client {
	getenv = transport.TrimVariables(getenv)
	s := settings{arguments, getenv, diags}
	config := engine.Config{
		Endpoint:    s.endpoint(),
		TLS:         s.tls(),
		Credentials: s.credentials(),
		RandomIDs:   s.randomIDs(),
		Version:     arguments.String("engine_version"),
		Restart:     arguments.String("restart"),
		TempDir:     s.text("tmp_dir"),
		MaxInFlight: int(arguments.Int("max_concurrent_requests")),
		UserAgent:   "virtform/" + version,
		Getenv:      getenv,
	}
	config.SSH = s.ssh(config.Credentials)
	if diags.HasError() {
		return nil
	}
	client, err := engine.New(config)
	if err != nil {
		s.invalid("ca_cert", err.Error())
		return nil
	}
	return client
}

// settings reads each value from its argument, or else from its variable.
type settings struct {
	arguments tfvalue.Object
	getenv    func(string) string
	diags     *diag.Diagnostics
}

// variableOf returns the name of an argument's variable, without a prefix.
func variableOf(argument string) string {
	irregular := map[string]string{"tmp_dir": "TMPDIR", "ssh.agent_socket": "SSH_AUTH_SOCK"}
	return cmp.Or(irregular[argument], strings.ToUpper(strings.ReplaceAll(argument, ".", "_")))
}

func (s settings) text(argument string) string {
	given := transport.TrimLine(s.arguments.String(argument))
	if given != "" || s.disablesVariable(argument) {
		return given
	}
	name := variableOf(argument)
	return cmp.Or(s.getenv("PROXMOX_VE_"+name), s.getenv("PM_VE_"+name))
}

// disablesVariable reports whether the provider block sets an API credential to "", which turns off its
// environment variable. Any other argument that is "" counts as omitted.
func (s settings) disablesVariable(argument string) bool {
	blank := func(name string) bool { return s.arguments.Known(name) && s.arguments.String(name) == "" }
	switch argument {
	case "auth_ticket", "csrf_prevention_token":
		return blank("auth_ticket") || blank("csrf_prevention_token")
	case "api_token", "username", "password", "otp":
		return blank(argument)
	}
	return false
}

// trimmed reads a value without its surrounding white space. It is for values in which white space can only be
// a mistake, such as the final newline of a file.
func (s settings) trimmed(argument string) string { return strings.TrimSpace(s.text(argument)) }

func (s settings) flag(argument string) bool {
	on, ok := wire.Of(s.trimmed(argument)).Bool()
	if !ok {
		s.invalid(argument, fmt.Sprintf("%q is neither true nor false.", s.trimmed(argument)))
	}
	return on
}

func (s settings) invalid(argument, detail string) {
	s.diags.AddError(fmt.Sprintf("Invalid %s or PROXMOX_VE_%s", argument, variableOf(argument)), detail)
}

func (s settings) endpoint() string {
	endpoint := s.trimmed("endpoint")
	if endpoint == "" {
		s.diags.AddError("The cluster's address is missing",
			"Set endpoint or PROXMOX_VE_ENDPOINT, as in https://pve.example.com:8006/.")
	} else if _, err := engine.APIURL(endpoint); err != nil {
		s.invalid("endpoint", err.Error())
	}
	return endpoint
}

var tokenForm = regexp.MustCompile(`^[^\s!=]+@[\w.-]+![\w.-]+=[!-~]+$`)

func (s settings) credentials() engine.Credentials {
	given := engine.Credentials{
		Ticket: s.trimmed("auth_ticket"), CSRFToken: s.trimmed("csrf_prevention_token"),
		APIToken: strings.TrimPrefix(s.trimmed("api_token"), "PVEAPIToken="),
		Username: s.trimmed("username"), Password: s.text("password"), OTP: s.trimmed("otp"),
	}
	switch {
	case (given.Ticket == "") != (given.CSRFToken == ""):
		s.diags.AddError("Half of a ticket is missing", "Set auth_ticket and csrf_prevention_token together.")
	case given.Ticket != "":
	case given.APIToken != "":
		if !tokenForm.MatchString(given.APIToken) {
			s.invalid("api_token",
				`A token has the form "user@realm!name=secret": its id, an equals sign and its secret.`)
		}
	case given.Username == "" || given.Password == "":
		s.diags.AddError("The login is missing",
			"Set api_token (PROXMOX_VE_API_TOKEN), or username and password "+
				"(PROXMOX_VE_USERNAME, PROXMOX_VE_PASSWORD). "+
				`An argument that is "" switches its variable off.`)
	case !strings.Contains(given.Username, "@"):
		s.invalid("username", fmt.Sprintf(`Add the realm, as in "%s@pam" or "%[1]s@pve".`, given.Username))
	}
	return given
}

func (s settings) tls() transport.TLS {
	trust := transport.TLS{ServerName: s.trimmed("tls_server_name")}
	var err error
	trust.MinVersion, err = engine.TLSVersion(s.trimmed("min_tls"))
	if err != nil {
		s.invalid("min_tls", err.Error())
	}
	// If the block sets ca_cert, an environment variable cannot turn verification off.
	pinned := s.arguments.String("ca_cert") != "" && s.arguments.Null("insecure")
	switch authority := s.trimmed("ca_cert"); {
	case !pinned && s.flag("insecure"):
		trust.Insecure = true
		s.diags.AddWarning("TLS certificate verification is off",
			"Whoever is on the way to Proxmox VE can read the credentials. "+
				"Give the cluster's CA, which is /etc/pve/pve-root-ca.pem on a node, "+
				"in ca_cert or PROXMOX_VE_CA_CERT, and remove insecure and PROXMOX_VE_INSECURE.")
	case strings.Contains(authority, "-----") || strings.Contains(authority, "\n"):
		trust.CAText = authority
	case authority != "":
		trust.CAFiles = []string{authority}
	}
	return trust
}

func (s settings) randomIDs() engine.IDRange {
	if !s.arguments.Bool("random_vm_ids") {
		return engine.IDRange{}
	}
	ids := engine.IDRange{
		First: cmp.Or(s.arguments.Int("random_vm_id_start"), firstRandomID),
		Last:  cmp.Or(s.arguments.Int("random_vm_id_end"), lastRandomID),
	}
	if ids.First > ids.Last {
		s.diags.AddError("The range of random ids is empty",
			fmt.Sprintf("random_vm_id_start (%d) must not be above random_vm_id_end (%d).", ids.First, ids.Last))
	}
	return ids
}

func (s settings) ssh(apiLogin engine.Credentials) engine.SSHConfig {
	config := engine.SSHConfig{
		ByDNS: s.arguments.String("ssh.node_address_source") == "dns",
		Nodes: map[string]engine.SSHNode{},
		Config: nodessh.Config{
			Username:        s.trimmed("ssh.username"),
			Password:        s.text("ssh.password"),
			PrivateKey:      s.text("ssh.private_key"),
			Agent:           s.flag("ssh.agent"),
			AgentForwarding: s.flag("ssh.agent_forwarding"),
			AgentSocket:     cmp.Or(s.text("ssh.agent_socket"), s.getenv("SSH_AUTH_SOCK")),
			KnownHosts:      s.trimmed("ssh.known_hosts"),
			Home:            cmp.Or(s.getenv("HOME"), s.getenv("USERPROFILE")),
			TempDir:         s.text("tmp_dir"),
			SOCKS5: nodessh.Proxy{
				Address:  s.trimmed("ssh.socks5_server"),
				Username: s.text("ssh.socks5_username"),
				Password: s.text("ssh.socks5_password"),
			},
		},
	}
	// Only a user of the realm "pam" is an account on the nodes.
	tokenOwner, _, _ := strings.Cut(apiLogin.APIToken, "!")
	if name, isPAM := strings.CutSuffix(cmp.Or(apiLogin.Username, tokenOwner), "@pam"); isPAM {
		config.Username = cmp.Or(config.Username, name)
		if config.Username == name {
			config.Password = cmp.Or(config.Password, apiLogin.Password)
		}
	}
	for _, node := range s.arguments.Objects("ssh.node") {
		config.Nodes[node.String("name")] = engine.SSHNode{
			Host: node.String("address"), Port: cmp.Or(node.Int("port"), engine.DefaultSSHPort),
		}
	}
	return config
}
