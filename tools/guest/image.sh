#!/usr/bin/env bash
# Builds the Debian guest that "make test-guest" boots, from the Debian sources that apt is
# configured with, and prints its directory. The result is kept until this script changes.
set -euo pipefail
script=$(realpath "$0")
cd "$(dirname "$script")/../.."
PATH=$PATH:/usr/sbin:/sbin
target=$PWD/.tools/guest-$(cksum <"$script" | cut -d' ' -f1)

fail() {
	echo "$*" >&2
	exit 1
}

if ! command -v dpkg >/dev/null || [ "$(dpkg --print-architecture)" != amd64 ]; then
	fail "The test guest is built from Debian's amd64 packages. Run this on Debian for amd64, or in such a container."
fi

missing=()
for pair in mmdebstrap:mmdebstrap genext2fs:genext2fs resize2fs:e2fsprogs qemu-system-x86_64:qemu-system-x86; do
	command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
if [ ${#missing[@]} -gt 0 ]; then
	[ "$(id -u)" = 0 ] || fail "Run this first: sudo apt-get install --no-install-recommends ${missing[*]}"
	apt-get update >&2
	DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}" >&2
fi

if [ -d "$target" ]; then
	echo "$target"
	exit
fi

# shellcheck disable=SC2016 # apt fills in these variables.
sources=$(apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' | sort -u)
[ -n "$sources" ] || fail "apt knows no Debian source. On Debian, run this first: sudo apt-get update"

mkdir -p .tools
work=$(mktemp -d "$PWD/.tools/building.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p result files/usr/lib files/etc/{cloud/cloud.cfg.d,default,systemd/system}

# The kernel is only unpacked. It has NVMe and ext4 built in, so the guest needs no initial RAM disk.
kernel=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ { print $2; exit }')
apt-get download "$kernel" >&2
dpkg-deb --extract ./*.deb kernel
mv kernel/boot/vmlinuz-* result/vmlinuz
mv "$(find kernel -type d -path '*/lib/modules')" files/usr/lib/

cat >files/etc/cloud/cloud.cfg.d/99-test.cfg <<'END'
# The guest reads its CD drive, and never asks a metadata service.
datasource_list: [NoCloud]
# These save time under emulation.
ssh_genkeytypes: [ed25519]
resize_rootfs: false
growpart: {mode: "off"}
locale: false
END
echo LANG=C.UTF-8 >files/etc/default/locale
echo '/dev/nvme0n1 / ext4 defaults 0 0' >files/etc/fstab
echo unnamed >files/etc/hostname
echo '127.0.0.1 localhost' >files/etc/hosts
for unit in systemd-networkd-wait-online.service getty.target e2scrub_reap.service timers.target; do
	ln -s /dev/null "files/etc/systemd/system/$unit"
done
tar --create --file files.tar --owner=0 --group=0 --directory files .

# Netplan and systemd-resolved set up the network, as in Debian's and Ubuntu's own cloud images.
packages=cloud-init,qemu-guest-agent,netplan.io,systemd-resolved,systemd-sysv,udev,dbus,kmod,openssh-server,sudo
# shellcheck disable=SC2016 # mmdebstrap passes the guest's directory as $1.
mmdebstrap --variant=apt --include="$packages" \
	--dpkgopt=force-unsafe-io \
	--dpkgopt='path-exclude=/usr/share/doc/*' \
	--dpkgopt='path-exclude=/usr/share/man/*' \
	--dpkgopt='path-exclude=/usr/share/locale/*' \
	--customize-hook="tar-in $work/files.tar /" \
	--customize-hook='chroot "$1" depmod "$(ls "$1/usr/lib/modules")"' \
	--customize-hook='chroot "$1" systemctl enable systemd-networkd' \
	--customize-hook='ln -sf ../run/systemd/resolve/stub-resolv.conf "$1/etc/resolv.conf"' \
	--customize-hook='rm -f "$1"/etc/ssh/ssh_host_*' \
	"$(. /etc/os-release && echo "$VERSION_CODENAME")" result/root.ext2 - <<<"$sources" >&2
resize2fs -f result/root.ext2 1G >&2

mv result "$target"
echo "$target"
