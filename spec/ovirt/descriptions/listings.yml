data.vms:
  with_addresses: >-
    Set `ip_address` and `ip_addresses` of each VM. That takes no further request, but the engine needs longer to
    respond.
  with_tags: Set `tags` of each VM, at the same cost. Filtering by `tags` also does that.
  vms.tags: The names of the VM's tags, sorted. It is null unless you set `with_tags` or `tags`.
  ip_address: The first usable address of a running guest, IPv4 first. It is null unless you set `with_addresses`.
  ip_addresses: All usable addresses of a running guest, IPv4 first. It is null unless you set `with_addresses`.
