data.cluster:
  .: Looks up one cluster.
  data_center_id: The id of the data center.
data.storage_domain:
  .: Looks up one storage domain.
  type: What the domain is for, such as `data`.
  available: Free space, in bytes.
  used: Used space, in bytes.
data.vnic_profile:
  .: Looks up one vNIC profile. Names repeat across networks, which `network_id` tells apart.
  network_id: The id of the network.
