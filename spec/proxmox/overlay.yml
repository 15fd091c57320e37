# What Proxmox VE's description lacks. `make spec` applies this file to the
# version that it adds. Schemas are written in the description's own syntax.

# The highest index of each family such as net[n].
max_index:
  acmedomain: 5
  dev: 255
  hostpci: 15
  ide: 3
  ipconfig: 31
  link: 7
  mp: 255
  net: 31
  numa: 7
  parallel: 2
  sata: 5
  scsi: 30
  serial: 3
  unused: 255
  usb: 13
  virtio: 15
  virtiofs: 9

# Sub-keys of named formats. They add to, or replace, those that the
# description spells out in a parameter's typetext.
formats:
  pve-sdn-dhcp-range:
    start-address: {type: string, format: ip}
    end-address: {type: string, format: ip}
  pve-qm-ipconfig:
    ip: {type: string, format: pve-ipv4-config, optional: 1}
    gw: {type: string, format: ipv4, optional: 1, requires: ip}
    ip6: {type: string, format: pve-ipv6-config, optional: 1}
    gw6: {type: string, format: ipv6, optional: 1, requires: ip6}
  pve-qm-watchdog:
    action: {type: string, optional: 1, enum: [reset, shutdown, poweroff, pause, debug, none]}
  pve-qm-cicustom:
    meta: {type: string, format: pve-volume-id, optional: 1}
    network: {type: string, format: pve-volume-id, optional: 1}
    user: {type: string, format: pve-volume-id, optional: 1}
    vendor: {type: string, format: pve-volume-id, optional: 1}

# A write that answers a string answers a task id, but for these.
not_tasks:
  - POST /access/openid/auth-url
  - POST /cluster/sdn/lock
  - POST /nodes/{node}/qemu/{vmid}/monitor
  - POST /nodes/{node}/replication/{id}/schedule_now
  - POST /nodes/{node}/storage/{storage}/content
  - POST /nodes/{node}/wakeonlan

multipart:
  - POST /nodes/{node}/storage/{storage}/upload

# Members of an answer, or of its items, that the description omits or has wrong.
answers:
  # A staged value may be the word "deleted", whatever its type.
  GET /cluster/sdn/controllers: &staged
    pending: {type: object}
  GET /cluster/sdn/controllers/{controller}: *staged
  GET /cluster/sdn/vnets: *staged
  GET /cluster/sdn/vnets/{vnet}: *staged
  GET /cluster/sdn/zones: *staged
  GET /cluster/sdn/zones/{zone}: *staged
  GET /nodes/{node}/qemu/{vmid}/config:
    meta:
      type: string
      format:
        creation-qemu: {type: string, optional: 1}
        ctime: {type: integer, optional: 1}
    parent: {type: string}
  GET /nodes/{node}/storage/{storage}/content:
    content: {type: string}
