package boottest

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const (
	bootTimeout  = 15 * time.Minute
	pollInterval = 500 * time.Millisecond
)

// machine is a Debian guest in QEMU. Its disk keeps its content from one boot to the next.
type machine struct {
	t *testing.T
	// kernel is the path of the guest's kernel, and dir holds its disk, CD image, console log and agent socket.
	kernel, dir string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	built := os.Getenv("VIRTFORM_GUEST")
	if built == "" {
		t.Skip(`VIRTFORM_GUEST does not name a guest image; "make test-guest" builds one`)
	}
	// The test's own temporary directory can be too long for a socket's path.
	dir, err := os.MkdirTemp("", "guest")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, exec.Command("cp", "--sparse=always", filepath.Join(built, "root.ext2"), dir).Run())
	return &machine{t: t, kernel: filepath.Join(built, "vmlinuz"), dir: dir}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// boot starts the guest with a CD image and a MAC address, waits for cloud-init, calls check, and stops it.
func (m *machine) boot(image []byte, mac string, check func(*agent)) {
	t := m.t
	t.Helper()
	must(t, os.WriteFile(filepath.Join(m.dir, "seed.iso"), image, 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), bootTimeout)
	defer cancel()
	qemu := exec.CommandContext(ctx, "qemu-system-x86_64",
		"-nodefaults", "-display", "none", "-accel", "tcg", "-smp", "1", "-m", "512", "-no-reboot",
		"-kernel", m.kernel, "-append", "root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet panic=-1 mitigations=off",
		"-drive", "file=root.ext2,format=raw,if=none,id=root", "-device", "nvme,drive=root,serial=root",
		"-drive", "file=seed.iso,format=raw,if=ide,index=2,media=cdrom",
		// With restrict=on, the guest reaches neither this machine nor anything beyond it.
		"-netdev", "user,id=net,restrict=on,net=192.0.2.0/24,dhcpstart=192.0.2.100",
		"-device", "virtio-net-pci,netdev=net,romfile=,mac="+mac,
		"-device", "virtio-rng-pci", "-device", "virtio-serial-pci",
		"-chardev", "socket,id=agent,path=agent.sock,server=on,wait=off",
		"-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0",
		"-serial", "file:console.log")
	qemu.Dir = m.dir
	qemu.Stderr = os.Stderr
	must(t, qemu.Start())
	defer func() {
		cancel()
		_ = qemu.Wait() // It was killed.
		t.Logf("the boot took %s of CPU time", qemu.ProcessState.UserTime()+qemu.ProcessState.SystemTime())
		if t.Failed() {
			console, _ := os.ReadFile(filepath.Join(m.dir, "console.log"))
			t.Logf("the guest's console:\n%s", console)
		}
	}()

	guest := connectAgent(ctx, t, filepath.Join(m.dir, "agent.sock"))
	defer guest.connection.Close()
	guest.run("until [ -e /run/cloud-init/result.json ]; do sleep 2; done")
	check(guest)
	guest.run("sync")
}

// agent is a client of the QEMU guest agent.
type agent struct {
	t          *testing.T
	connection net.Conn
	responses  *json.Decoder
}

// connectAgent returns as soon as QEMU listens. Requests then wait until the agent has started.
func connectAgent(ctx context.Context, t *testing.T, socket string) *agent {
	t.Helper()
	for attempts := 120; ; attempts-- {
		connection, err := net.Dial("unix", socket)
		if err == nil {
			deadline, _ := ctx.Deadline()
			must(t, connection.SetDeadline(deadline))
			return &agent{t, connection, json.NewDecoder(connection)}
		}
		if attempts == 0 {
			t.Fatalf("QEMU did not start: %v", err)
		}
		time.Sleep(pollInterval)
	}
}

type process struct {
	PID      int    `json:"pid"`
	Exited   bool   `json:"exited"`
	ExitCode int    `json:"exitcode"`
	Output   []byte `json:"out-data"`
}

func (a *agent) call(command string, arguments map[string]any) process {
	a.t.Helper()
	must(a.t, json.NewEncoder(a.connection).Encode(map[string]any{"execute": command, "arguments": arguments}))
	var response struct {
		Return process
		Error  *struct{ Desc string }
	}
	must(a.t, a.responses.Decode(&response))
	if response.Error != nil {
		a.t.Fatalf("%s: %s", command, response.Error.Desc)
	}
	return response.Return
}

// run runs a shell script as root and returns its output, followed by its exit status if it failed.
func (a *agent) run(script string) string {
	a.t.Helper()
	started := a.call("guest-exec", map[string]any{
		"path": "/bin/sh", "arg": []string{"-c", "exec 2>&1; " + script}, "capture-output": true,
	})
	for {
		switch status := a.call("guest-exec-status", map[string]any{"pid": started.PID}); {
		case !status.Exited:
			time.Sleep(pollInterval)
		case status.ExitCode != 0:
			return fmt.Sprintf("%s(exit status %d)", status.Output, status.ExitCode)
		default:
			return string(status.Output)
		}
	}
}
