sdn_zone_simple:
  backing: recorded
  differences: &zone
    - &applies Applies its own changes, unless someone else has staged some; one that had to stay staged is planned again.
    - "`pending` is false, not null, when nothing is staged."
sdn_zone_vlan: {backing: recorded, differences: *zone}
sdn_zone_qinq: {backing: source, differences: *zone}
sdn_zone_vxlan: {backing: source, differences: *zone}
sdn_zone_evpn: {backing: source, differences: *zone}
sdn_vnet: {backing: recorded, differences: [*applies, Has `pending` and `state`.]}
sdn_subnet: {backing: recorded, differences: [*applies, Has `pending` and `state`.]}
sdn_applier: {backing: recorded, differences: [Is needed only to apply other people's staged changes too.]}
data.sdn_zones: {backing: recorded}
data.sdn_vnets: {backing: recorded}
