proxmox:
  prefixes: [proxmox_, proxmox_virtual_environment_]
  curated: ["8.4", "9.1"]
  envelope: data
  ignore: [delete, digest, lock-token]

