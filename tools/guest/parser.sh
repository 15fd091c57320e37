#!/usr/bin/env bash
# Unpacks Debian's cloud-init and its Python libraries under .tools/, and prints their directory.
# The packages are never installed, so none of their scripts or services runs on this machine.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=$PWD/.tools/cloud-init

fail() {
	echo "$*" >&2
	exit 1
}

command -v apt-get >/dev/null || fail "This needs Debian's cloud-init package. Run it on Debian, or in such a container."

if [ ! -d "$target" ] || [ ! -x /usr/bin/python3 ]; then
	if [ "$(id -u)" = 0 ]; then
		apt-get update >&2
		[ -x /usr/bin/python3 ] || DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends python3 >&2
	fi
	[ -x /usr/bin/python3 ] || fail "Run this first: sudo apt-get install --no-install-recommends python3"
fi

if [ ! -d "$target" ]; then
	mkdir -p .tools
	work=$(mktemp -d "$PWD/.tools/building.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	cd "$work"
	libraries=$(apt-cache depends --recurse --important cloud-init | grep -E '^(python3-|libyaml-)') ||
		fail "apt does not know cloud-init. Run this first: sudo apt-get update"
	# shellcheck disable=SC2086 # Each name is a word.
	apt-get download cloud-init $libraries >&2
	for package in ./*.deb; do
		dpkg-deb --extract "$package" result
	done
	mv result "$target"
fi
echo "$target"
