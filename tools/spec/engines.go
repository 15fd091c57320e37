package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
	"github.com/virtform/virtform/spec"
)

// engine holds what this command does differently for each engine. It does not
// borrow the providers' logins, since those need the generated clients: the
// command must run when the generated code does not compile.
type engine struct {
	name string
	// file is what the description is called, and servedAt where an engine has it.
	file, servedAt string
	convert        func(root string, data []byte) (*spec.Document, error)

	urlVariable, caVariable, insecureVariable, loginVariables string

	trust func(getenv func(string) string) transport.TLS
	login func(context.Context, transport.Doer, *url.URL, func(string) string) (http.Header, error)
}

var engines = map[string]engine{
	"ovirt": {
		name: "ovirt", file: "oVirt's model.json", servedAt: "/ovirt-engine/apidoc/model.json",
		convert:     func(_ string, data []byte) (*spec.Document, error) { return convertOvirt(data) },
		urlVariable: "OVIRT_URL", caVariable: "OVIRT_CAFILE", insecureVariable: "OVIRT_INSECURE",
		loginVariables: "OVIRT_TOKEN, or OVIRT_USERNAME and OVIRT_PASSWORD",
		trust:          ovirtTrust, login: ovirtLogin,
	},
	"proxmox": {
		name: "proxmox", file: "Proxmox VE's apidoc.js or apidata.js", servedAt: "/pve-docs/api-viewer/apidoc.js",
		convert:     convertProxmox,
		urlVariable: "PROXMOX_VE_ENDPOINT", caVariable: "PROXMOX_VE_CA_CERT", insecureVariable: "PROXMOX_VE_INSECURE",
		loginVariables: "PROXMOX_VE_API_TOKEN, or PROXMOX_VE_USERNAME and PROXMOX_VE_PASSWORD",
		trust:          proxmoxTrust, login: proxmoxLogin,
	},
}

var errNoLogin = errors.New("none is set")

func ovirtTrust(getenv func(string) string) transport.TLS {
	trust := transport.TLS{CAText: getenv("OVIRT_CA_BUNDLE")}
	if file := getenv("OVIRT_CAFILE"); file != "" {
		trust.CAFiles = []string{file}
	}
	return trust
}

func ovirtLogin(_ context.Context, _ transport.Doer, _ *url.URL, getenv func(string) string) (http.Header, error) {
	if token := getenv("OVIRT_TOKEN"); token != "" {
		return http.Header{"Authorization": {"Bearer " + token}}, nil
	}
	if getenv("OVIRT_PASSWORD") == "" {
		return nil, errNoLogin
	}
	pair := getenv("OVIRT_USERNAME") + ":" + getenv("OVIRT_PASSWORD")
	return http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(pair))}}, nil
}

func proxmoxTrust(getenv func(string) string) transport.TLS {
	trust := transport.TLS{ServerName: getenv("PROXMOX_VE_TLS_SERVER_NAME")}
	if ca := getenv("PROXMOX_VE_CA_CERT"); ca == "" || strings.Contains(ca, "-----BEGIN") {
		trust.CAText = ca
	} else {
		trust.CAFiles = []string{ca}
	}
	return trust
}

func proxmoxLogin(
	ctx context.Context, client transport.Doer, target *url.URL, getenv func(string) string,
) (http.Header, error) {
	ticket := getenv("PROXMOX_VE_AUTH_TICKET")
	if ticket == "" {
		if token := getenv("PROXMOX_VE_API_TOKEN"); token != "" {
			return http.Header{"Authorization": {"PVEAPIToken=" + token}}, nil
		}
		var err error
		if ticket, err = proxmoxTicket(ctx, client, target, getenv); err != nil {
			return nil, err
		}
	}
	return http.Header{"Cookie": {"PVEAuthCookie=" + ticket}}, nil
}

func proxmoxTicket(
	ctx context.Context, client transport.Doer, target *url.URL, getenv func(string) string,
) (string, error) {
	if getenv("PROXMOX_VE_PASSWORD") == "" {
		return "", errNoLogin
	}
	body, err := json.Marshal(map[string]string{
		"username": getenv("PROXMOX_VE_USERNAME"), "password": getenv("PROXMOX_VE_PASSWORD"),
	})
	if err != nil {
		return "", err
	}
	api := rest.Endpoint{URL: "https://" + target.Host + "/api2/json", Doer: client}
	resp, err := api.Send(ctx, http.MethodPost, "/access/ticket", nil, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	var response wire.Object
	if json.NewDecoder(resp.Body).Decode(&response) != nil || response.String("data.ticket") == "" {
		return "", errors.New("it refused the password")
	}
	return response.String("data.ticket"), nil
}
