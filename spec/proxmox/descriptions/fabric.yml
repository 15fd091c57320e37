sdn_controller_evpn:
  .: The BGP controller that EVPN zones use. Set either `peers` or `fabric`. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: &status
    pending: Whether a change to it is staged and not yet applied.
    state: What the staged change is, if there is one, as `new`, `changed` or `deleted`.
  id: The controller's name.
  asn: The number of its autonomous system.
  peers: The IP addresses of all nodes that take part, or of the route reflectors.
  fabric: The fabric whose nodes take part.
  digest: A checksum of all controllers' settings.
sdn_fabric_openfabric:
  .: A routed network between nodes that uses OpenFabric. It needs an IPv4 or an IPv6 prefix. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: &fabric
    <<: *status
    id: The fabric's name, of 2 to 8 characters.
    ip_prefix: The IPv4 network that its nodes' addresses are in.
  ip6_prefix: The IPv6 network that its nodes' addresses are in.
  hello_interval: The number of seconds between hello packets to neighbours.
  csnp_interval: The seconds between summaries of the routing database.
sdn_fabric_ospf:
  .: A routed network between nodes that uses OSPF. The provider applies each change by itself, unless someone else has staged SDN changes.
  <<: *fabric
  area: The OSPF area, as a number or in the form of an IPv4 address.
sdn_fabric_node_openfabric:
  .: A node's part in an OpenFabric fabric. It needs an address in each of the fabric's prefixes.
  <<: &node
    <<: *status
    id: The fabric and the node, as in `mesh/pve`.
    fabric_id: The fabric's name.
    node_id: The node's name.
    interface_names: The node's interfaces that lead to other nodes of the fabric.
    ip: The node's IPv4 address in the fabric.
  ip6: The node's IPv6 address in the fabric.
sdn_fabric_node_ospf:
  .: A node's part in an OSPF fabric.
  <<: *node
