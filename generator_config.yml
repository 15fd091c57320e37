# Every resource and data source of both providers. docs/adding-a-resource.md explains the marks.

ovirt:
  prefixes: [ovirt_]
  curated: [4.4.10, 4.5.3, 4.5.7]
  computed: [id, status]
  resources: {}
  data_sources: {}

proxmox:
  prefixes: [proxmox_, proxmox_virtual_environment_]
  curated: ["8.4", "9.1"]
  envelope: data
  ignore: [delete, digest, lock-token]
  resources: {}
  data_sources: {}
