package proxmox_test

import (
	"crypto/ed25519"
	"fmt"
	"strings"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/virtform/virtform/internal/sim/proxmox"
)

func (c *client) dial(user string, login ssh.AuthMethod) (*ssh.Client, error) {
	client, err := ssh.Dial("tcp", fmt.Sprint("127.0.0.1:", c.sim.SSHPort()), &ssh.ClientConfig{
		User: user, Auth: []ssh.AuthMethod{login}, HostKeyCallback: ssh.FixedHostKey(c.sim.SSHHostKey()),
	})
	if err == nil {
		c.t.Cleanup(func() { _ = client.Close() })
	}
	return client, err
}

// runOver returns a command's output, followed by its failure if it has one.
func (c *client) runOver(client *ssh.Client, command, input string) string {
	c.t.Helper()
	session, err := client.NewSession()
	c.must(err)
	session.Stdin = strings.NewReader(input)
	output, err := session.CombinedOutput(command)
	if err != nil {
		return string(output) + err.Error()
	}
	return string(output)
}

func TestSSHLogins(t *testing.T) {
	c := start(t)
	_, private, err := ed25519.GenerateKey(nil)
	c.must(err)
	key, err := ssh.NewSignerFromKey(private)
	c.must(err)
	for _, login := range []ssh.AuthMethod{ssh.Password("guess"), ssh.PublicKeys(key)} {
		_, err = c.dial("root", login)
		c.wantProblem("unable to authenticate", fmt.Sprint(err))
	}
	c.sim.AuthorizeKey(key.PublicKey())
	c.ok("POST /access/users", "userid=ops@pam")
	ops, err := c.dial("ops", ssh.PublicKeys(key))
	c.must(err)

	const tee = "/usr/bin/tee /var/lib/vz/snippets/a.yaml"
	c.wantProblem("permission denied…status 1", c.runOver(ops, tee, "text"))
	c.runOver(ops, "sudo -n "+tee, "text")
	c.wantList(local+"/content", "volid", "local:snippets/a.yaml")
	c.wantProblem("reboot: command not found…status 127", c.runOver(ops, "reboot", ""))
}

func TestImportOverSSH(t *testing.T) {
	c := start(t, withVMs(1))
	c.must(c.sim.PutFile("pve", "local:iso/a.img", qcow2Header(1<<30)))
	root, err := c.dial("root", ssh.Password(proxmox.RootPassword))
	c.must(err)
	c.wantProblem("", c.runOver(root, `set -e; image=$(pvesm path local:iso/a.img)
		name=$(qm disk import 100 $image local-lvm --format qcow2 | grep unused0 | cut -d "'" -f 2)
		qm set 100 -scsi1 $name,ssd=1 && qm set 100 --scsi2 local-lvm:0,import-from=$image`, ""))
	c.wantFields(vm100+"/config",
		"scsi1=local-lvm:vm-100-disk-1,size=1G,ssd=1", "scsi2=local-lvm:vm-100-disk-2,size=1G", "unused0=")
}

func TestSFTP(t *testing.T) {
	c := start(t, withVMs(1))
	root, err := c.dial("root", ssh.Password(proxmox.RootPassword))
	c.must(err)
	files, err := sftp.NewClient(root)
	c.must(err)
	const script = "/var/lib/vz/snippets/hook.sh"
	c.must(files.MkdirAll("/var/lib/vz/snippets"))
	file, err := files.Create(script)
	c.must(err)
	_, err = file.Write([]byte("#!/bin/sh\n"))
	c.must(err)
	c.must(file.Close())
	c.wantList(local+"/content", "size", "10")

	c.asRoot().fails("is not executable", "PUT "+vm100+"/config", "hookscript=local:snippets/hook.sh")
	c.must(files.Chmod(script, 0o700))
	c.asRoot().ok("PUT "+vm100+"/config", "hookscript=local:snippets/hook.sh")
	c.must(files.Remove(script))
	c.wantList(local+"/content", "volid")
}

func TestSudoAllowsOnlyTheListedCommands(t *testing.T) {
	c := start(t, withVMs(1))
	c.ok("POST /access/users", "userid=ops@pam", "password=example-password")
	ops, err := c.dial("ops", ssh.Password("example-password"))
	c.must(err)
	const script = "/var/lib/vz/snippets/hook.sh"
	c.sim.LimitSudo("/usr/bin/tee /var/lib/vz/snippets/*")
	c.wantProblem("", c.runOver(ops, "sudo -n tee "+script+" > /dev/null", "#!/bin/sh\n"))
	c.wantProblem("a password is required", c.runOver(ops, "sudo -n tee /root/notes", "text"))
	c.wantProblem("a password is required", c.runOver(ops, "sudo -n chmod 755 "+script, ""))
	c.wantProblem("permission denied", c.runOver(ops, "chmod 755 "+script, ""))

	c.sim.LimitSudo("/usr/bin/chmod")
	c.wantProblem("", c.runOver(ops, "sudo -n chmod 755 "+script, ""))
	c.asRoot().ok("PUT "+vm100+"/config", "hookscript=local:snippets/hook.sh")
}
