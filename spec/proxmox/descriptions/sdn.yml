sdn_zone_simple:
  .: An SDN zone whose VNets are isolated bridges on each node, optionally routed, with DHCP and SNAT. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: &zone
    id: The zone's name, of 2 to 8 letters and digits.
    dns: The id of the DNS plugin in which guests' names are registered.
    dns_zone: The DNS domain under which they are registered.
    reverse_dns: The id of the DNS plugin for reverse records.
    ipam: The id of the IPAM plugin that keeps track of addresses, such as `pve`.
    mtu: The MTU of the zone's VNets, in bytes.
    nodes: The nodes that have the zone. Empty means all.
    <<: &status
      pending: Whether a change to it is staged and not yet applied.
      state: What the staged change is, if there is one, as `new`, `changed` or `deleted`.
  dhcp: The DHCP server to run for the zone's subnets. Its package must be installed on the nodes.
sdn_zone_vlan:
  .: An SDN zone whose VNets are VLANs on an existing bridge. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: *zone
  bridge: &bridge The bridge, present on every node, that carries the tagged traffic.
sdn_zone_qinq:
  .: An SDN zone whose VNets are VLANs inside one outer VLAN. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: *zone
  bridge: *bridge
  service_vlan: &service_vlan The outer VLAN's tag.
  service_vlan_protocol: &protocol The outer tag's protocol.
sdn_zone_vxlan:
  .: An SDN zone whose VNets are VXLAN tunnels between given peers. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: *zone
  peers: &peers The IP addresses of the tunnels' ends, one for each node.
sdn_zone_evpn:
  .: An SDN zone whose VNets are routed over BGP EVPN. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: &evpn
    <<: *zone
    advertise_subnets: Announce whole subnets, and not only the guests that have been heard from.
    controller: The id of the EVPN controller.
    disable_arp_nd_suppression: Pass ARP and neighbour discovery on, as addresses that move between guests need.
    exit_nodes: The nodes that route between the zone and the outside.
    exit_nodes_local_routing: Let the exit nodes themselves reach the guests.
    primary_exit_node: The exit node that takes all traffic while it is up.
    rt_import: Route targets to import from other EVPN networks, separated by commas.
    vrf_vxlan: The VXLAN id that carries routed traffic. It must differ from every VNet's tag.
data.sdn_zones:
  .: Lists the SDN zones, with their staged values.
  <<: *evpn
  id: The zone's name.
  type: The kind of zone, such as `simple` or `evpn`.
  bridge: *bridge
  dhcp: The DHCP server of a simple zone.
  peers: *peers
  service_vlan: *service_vlan
  service_vlan_protocol: *protocol

sdn_vnet:
  .: A virtual network in an SDN zone. Guests use its `id` as their bridge. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: *status
  id: The VNet's name, of 2 to 8 letters and digits.
  zone: The id of its zone.
  alias: A longer name to show.
  tag: Its VLAN tag or VXLAN id. A simple zone takes none, and the others need one.
  isolate_ports: Keep guests on one node from reaching each other.
  vlan_aware: Let guests use VLAN tags inside it. Such a VNet can have no subnet.

sdn_subnet:
  .: An IP network on a VNet, with its gateway and DHCP range. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: *status
  id: The zone, network and prefix length, as in `lab-10.0.0.0-24`.
  vnet: The id of its VNet.
  cidr: The network, such as `10.0.0.0/24`.
  gateway: The default gateway, which the nodes take as their own address in a routed zone.
  snat: Hide outgoing traffic behind the node's address.
  dhcp_dns_server: The name server that DHCP hands out.
  dhcp_range: The addresses that DHCP hands out.
  dhcp_range.start_address: The first address.
  dhcp_range.end_address: The last address.
  dns_zone_prefix: A label to put between guests' names and the zone's DNS domain.

sdn_applier:
  .: Applies all staged SDN and node network changes, whoever staged them, when it is created and destroyed. SDN resources apply their own changes, so it is needed only to push other people's through as well.
  id: When it was created, in milliseconds since 1970.
  on_create: Apply when this resource is created.
  on_destroy: Apply when this resource is destroyed.
