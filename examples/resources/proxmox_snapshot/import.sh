# <guest id>/<name>, optionally after <node>/
tofu import proxmox_snapshot.installed 100/installed
