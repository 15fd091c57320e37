package proxmox_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
)

const (
	vms   = "/nodes/pve/qemu"
	vm100 = vms + "/100"
	local = "/nodes/pve/storage/local"
)

// client talks to a simulator over HTTPS. A call is written "PUT /path", with parameters as "key=value".
type client struct {
	t      *testing.T
	sim    *proxmox.Simulator
	http   *http.Client
	header http.Header
}

// start starts a simulator for the test, and returns a client with the administrator's token.
func start(t *testing.T, changes ...func(*server.Options)) *client {
	t.Helper()
	t.Parallel()
	options := server.Options{TaskTime: 2 * time.Millisecond}
	for _, change := range changes {
		change(&options)
	}
	sim, err := proxmox.New(proxmox.Options{Options: options})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	return (&client{t: t, sim: sim, http: sim.Client()}).withToken(proxmox.AdminToken)
}

func withVMs(n int) func(*server.Options) { return func(o *server.Options) { o.VMs = n } }

func (c *client) with(header http.Header) *client { return &client{c.t, c.sim, c.http, header} }

func (c *client) withToken(token string) *client {
	return c.with(http.Header{"Authorization": {"PVEAPIToken=" + token}})
}

func (c *client) loggedIn(user, password string) *client {
	c.t.Helper()
	login := fieldsOf(c.with(nil).ok("POST /access/ticket", "username="+user, "password="+password))
	return c.with(http.Header{
		"Cookie":              {"PVEAuthCookie=" + login["ticket"]},
		"Csrfpreventiontoken": {login["CSRFPreventionToken"]},
	})
}

func (c *client) asRoot() *client { return c.loggedIn(proxmox.RootUser, proxmox.RootPassword) }

func (c *client) withPrivileges(user, privileges string) *client {
	c.t.Helper()
	token, err := c.sim.AddUser(user, "", strings.Fields(privileges)...)
	c.must(err)
	return c.withToken(token)
}

func (c *client) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// send returns the response's data. For an error response, it returns the status line and the parameter errors.
func (c *client) send(call, contentType string, body io.Reader) (data any, problem string) {
	c.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.sim.URL()+"/api2/json"+path, body)
	c.must(err)
	maps.Copy(request.Header, c.header)
	request.Header.Set("Content-Type", contentType)
	response, err := c.http.Do(request)
	c.must(err)
	defer response.Body.Close()
	var envelope struct {
		Data   any
		Errors map[string]string
	}
	decoder := json.NewDecoder(response.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&envelope); response.StatusCode == http.StatusOK {
		c.must(err)
		return envelope.Data, ""
	}
	return nil, fmt.Sprint(response.Status, " ", envelope.Errors)
}

// begin sends a call without waiting for its task.
func (c *client) begin(call string, params ...string) (data any, problem string) {
	c.t.Helper()
	form := url.Values{}
	for _, param := range params {
		key, value, _ := strings.Cut(param, "=")
		form.Add(key, value)
	}
	if strings.HasPrefix(call, "P") {
		return c.send(call, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
	}
	return c.send(call+"?"+form.Encode(), "", nil)
}

func taskPath(upid any) string {
	return fmt.Sprintf("/nodes/%s/tasks/%s", strings.Split(fmt.Sprint(upid), ":")[1], upid)
}

// finish waits for a task if the data is a task ID. It returns any exit status other than OK as a problem.
func (c *client) finish(data any, problem string) (any, string) {
	c.t.Helper()
	for strings.HasPrefix(fmt.Sprint(data), "UPID:") {
		switch status := fieldsOf(c.ok("GET " + taskPath(data) + "/status")); {
		case status["exitstatus"] == "OK":
			return data, ""
		case status["status"] == "stopped":
			return data, "task: " + status["exitstatus"]
		}
		time.Sleep(2 * time.Millisecond)
	}
	return data, problem
}

func (c *client) ok(call string, params ...string) any {
	c.t.Helper()
	data, problem := c.finish(c.begin(call, params...))
	if problem != "" {
		c.t.Fatalf("%s %v: %s", call, params, problem)
	}
	return data
}

// fails asserts that the call or its task fails with an error that contains each part of want. Parts are
// separated by "…".
func (c *client) fails(want, call string, params ...string) any {
	c.t.Helper()
	data, problem := c.finish(c.begin(call, params...))
	c.wantProblem(want, problem)
	return data
}

func (c *client) wantProblem(want, problem string) {
	c.t.Helper()
	for part := range strings.SplitSeq(want, "…") {
		if !strings.Contains(problem, part) || (want == "" && problem != "") {
			c.t.Errorf("got problem %q, want %q", problem, want)
			return
		}
	}
}

// wantFields asserts that the object at the path has each "key=value". An empty value asserts that the key is absent.
func (c *client) wantFields(path string, wants ...string) {
	c.t.Helper()
	path, query, _ := strings.Cut(path, "?")
	got := fieldsOf(c.ok("GET "+path, strings.Fields(query)...))
	for _, want := range wants {
		if key, value, _ := strings.Cut(want, "="); got[key] != value {
			c.t.Errorf("%s: %s is %q, want %q", path, key, got[key], value)
		}
	}
}

// wantList asserts that the listing at the path has exactly these values for the key, in order.
func (c *client) wantList(path, key string, want ...string) {
	c.t.Helper()
	path, query, _ := strings.Cut(path, "?")
	rows, _ := c.ok("GET "+path, strings.Fields(query)...).([]any)
	var got []string
	for _, row := range rows {
		if value := fieldsOf(row)[key]; value != "" {
			got = append(got, value)
		}
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("%s: %s is %q, want %q", path, key, got, want)
	}
}

func (c *client) wantPending(vmid int, want ...string) {
	c.t.Helper()
	if g, _ := c.sim.Guest(vmid); !slices.Equal(g.Pending, want) {
		c.t.Errorf("pending: got %q, want %q", g.Pending, want)
	}
}

func (c *client) wantVolumes(want ...string) {
	c.t.Helper()
	var got []string
	for _, v := range c.sim.Volumes() {
		got = append(got, v.Node+" "+v.ID)
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("volumes: got %q, want %q", got, want)
	}
}

func (c *client) upload(storage, name string, content []byte, fields ...string) (problem string) {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, field := range fields {
		key, value, _ := strings.Cut(field, "=")
		c.must(form.WriteField(key, value))
	}
	file, err := form.CreateFormFile("filename", name)
	c.must(err)
	_, err = file.Write(content)
	c.must(err)
	c.must(form.Close())
	_, problem = c.finish(c.send("POST "+storage+"/upload", form.FormDataContentType(), &body))
	return problem
}

func fieldsOf(data any) map[string]string {
	members, _ := data.(map[string]any)
	fields := map[string]string{}
	for key, value := range members {
		fields[key] = fmt.Sprint(value)
	}
	return fields
}

// wantLogged asserts that a task's log contains each text.
func (c *client) wantLogged(upid any, texts ...string) {
	c.t.Helper()
	log := fmt.Sprint(c.ok("GET " + taskPath(upid) + "/log"))
	for _, text := range texts {
		if !strings.Contains(log, text) {
			c.t.Errorf("the task's log lacks %q: %s", text, log)
		}
	}
}

// wantData asserts that the volume holds the text that WriteDisk wrote.
func (c *client) wantData(volumeID, want string) {
	c.t.Helper()
	volumes := c.sim.Volumes()
	i := slices.IndexFunc(volumes, func(v proxmox.Volume) bool { return v.ID == volumeID })
	if i < 0 || volumes[i].Data != want {
		c.t.Errorf("want %q on %s, got the volumes %+v", want, volumeID, volumes)
	}
}

// wantPower waits for HA, and then asserts the guest's node and its power changes so far.
func (c *client) wantPower(vmid int, node string, want ...proxmox.PowerAction) {
	c.t.Helper()
	c.sim.WaitIdle()
	var got []proxmox.PowerAction
	for _, event := range c.sim.PowerEvents() {
		if event.VMID == vmid {
			got = append(got, event.Action)
		}
	}
	if g, _ := c.sim.Guest(vmid); g.Node != node || !slices.Equal(got, want) {
		c.t.Errorf("guest %d: got %q on %s, want %q on %s", vmid, got, g.Node, want, node)
	}
}

// addStorages adds a directory, a ZFS pool and a thick LVM group, none of them shared.
func (c *client) addStorages() {
	c.t.Helper()
	c.ok("POST /storage", "storage=files", "type=dir", "path=/srv/files", "content=images,rootdir")
	c.ok("POST /storage", "storage=tank", "type=zfspool", "pool=tank", "content=images,rootdir")
	c.ok("POST /storage", "storage=thick", "type=lvm", "vgname=thick", "content=images,rootdir")
}

func (c *client) addContainer(vmid string, params ...string) {
	c.t.Helper()
	c.must(c.sim.PutFile("pve", "local:vztmpl/root.tar.zst", []byte("x")))
	required := []string{"vmid=" + vmid, "ostemplate=local:vztmpl/root.tar.zst", "rootfs=local-lvm:1"}
	c.ok("POST /nodes/pve/lxc", append(required, params...)...)
}
