data.vms: &addresses
  with_addresses: >-
    Set `ip_address` and `ip_addresses` of each guest. That takes two requests for each running guest that passes the
    filters, and waits up to 20 seconds for a guest that does not respond.
  ip_address: The first usable address of a running guest, IPv4 first. It is null unless you set `with_addresses`.
  ip_addresses: All usable addresses of a running guest, IPv4 first. It is null unless you set `with_addresses`.
data.containers: *addresses
