storage_directory:
  backing: source
  differences: ["Refuses a `path` that ends in a slash, which Proxmox VE would store without it."]
storage_nfs:
  backing: source
  differences: ["`preallocation` changes in place."]
storage_cifs:
  backing: source
  differences:
    - &password Has `password_wo` beside `password`.
    - "`username`, `password` and `domain` change in place."
storage_pbs:
  backing: source
  differences:
    - *password
    - Has `encryption_key_wo` beside `encryption_key`.
    - "`username` and `password` change in place, so the encryption key stays."
storage_lvm: {backing: source}
storage_lvmthin: {backing: source}
storage_zfspool: {backing: source}
backup_job:
  backing: source
  differences:
    - "`starttime` has no effect and gives a warning; Proxmox VE refuses it beside `schedule`."
    - Each item of `exclude_path` is a pattern of its own.
data.backup_jobs: {backing: source, differences: ["Lists the jobs by id, with all attributes of the resource."]}
replication: {backing: source, differences: [A job that is marked for removal counts as gone.]}
data.replications: {backing: source}
node_disk_zfs:
  backing: source
  differences: ["Removing an attribute from the configuration, or changing `add_storage`, keeps the pool."]
ceph_pool:
  backing: source
  differences:
    - Changing `node_name` or `add_storages` keeps the pool.
    - "`target_size` and `target_size_ratio` are read back."
    - Manages both pools that `erasure_coding` makes.
data.ceph_status: {backing: description}
oci_image:
  backing: source
  differences:
    - Can be imported, and knows its `id` in the plan.
    - A file whose size changed is pulled again in place, which `outdated` shows.

hardware_mapping_dir:
  backing: source
  differences: [&renamed Another `name` replaces the mapping.]
hardware_mapping_pci:
  backing: source
  differences: &device [*renamed, A device's `comment` may hold commas and equals signs.]
hardware_mapping_usb: {backing: source, differences: *device}
data.hardware_mappings: {backing: source}
data.hardware_pci: {backing: source}

metrics_server:
  backing: source
  differences:
    - Has `opentelemetry_headers_wo` beside `opentelemetry_headers`.
    - Removing `influx_token` leaves the token on the cluster; `""` deletes it.
cluster_options:
  backing: source
  differences:
    - A destroy leaves `mac_prefix` and `crs_ha`.
    - Keeps the parts of an option that it has no attribute for.
node_config: {backing: source, differences: ["`description` may end in a line break."]}
dns: {backing: source, differences: ["Without `servers` the node keeps its name servers; `[]` removes them."]}
hosts: {backing: source, differences: ["A comment at the end of a line is not read as names."]}
time: {backing: source, differences: ["`local_time` is the node's clock, not this machine's."]}

acme_account:
  backing: source
  differences:
    - Another `name`, `directory` or `tos` replaces the account.
    - Has `eab_kid_wo` and `eab_hmac_key_wo`.
    - All addresses of `contact` are read back.
data.acme_accounts: {backing: source}
acme_dns_plugin:
  backing: source
  differences:
    - &data "`data` is sensitive."
    - Another `plugin` replaces the resource.
    - "`data_wo` is sent only when `data_wo_version` changes."
data.acme_plugin: {backing: source, differences: [*data]}
data.acme_plugins: {backing: source, differences: [*data]}
acme_certificate:
  backing: source
  differences:
    - The account and domains are read back, and a certificate that lacks a domain is ordered again.
    - "`force` only lets the first order replace another certificate; changing it orders nothing."
certificate:
  backing: source
  differences:
    - Can be imported, and has `private_key_wo` beside `private_key`.
    - A chain causes no diff, though the node does not report it.

sdn_controller_evpn:
  backing: source
  differences: &sdn
    - Applies its own changes, unless someone else has staged some; one that had to stay staged is planned again.
    - Has `pending` and `state`.
sdn_fabric_openfabric: {backing: source, differences: *sdn}
sdn_fabric_ospf: {backing: source, differences: *sdn}
sdn_fabric_node_openfabric: {backing: source, differences: *sdn}
sdn_fabric_node_ospf: {backing: source, differences: *sdn}
