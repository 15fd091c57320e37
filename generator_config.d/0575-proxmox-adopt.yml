  adopt:
    files:
      access: [user, user_token, group, role, acl, "realm_*"]
      backups: [backup_job, replication]
      certificates: ["acme_*", certificate]
      cluster: [cluster_options, metrics_server, node_config, "apt_*", dns, hosts, time]
      firewall: ["*firewall*"]
      guests: [vm, container]
      hardware: ["hardware_*"]
      high_availability: [hagroup, haresource, harule]
      networks: ["network_*"]
      pools: ["pool*"]
      sdn: ["sdn_*"]
      snapshots: [snapshot]
      storage: ["storage_*", disk, file, ceph_pool, node_disk_zfs]
    references:
      bridge: ["{sdn_vnet.id}", "{network_linux_bridge.name}"]
      controller: ["{sdn_controller_evpn.id}"]
      datastore_id: &any_storage ["{storage_*.id}"]
      fabric: &any_fabric ["{sdn_fabric_openfabric.id}", "{sdn_fabric_ospf.id}"]
      fabric_id: *any_fabric
      container_id: ["{container.vm_id}"]
      groups: ["{group.group_id}"]
      path_in_datastore: ["{disk.path_in_datastore}"]
      pool: ["{pool.pool_id}"]
      ports: &any_interface ["{network_linux_*.name}"]
      security_group: ["{cluster_firewall_security_group.name}"]
      slaves: *any_interface
      storage: *any_storage
      storage_id: *any_storage
      token_id: ["{user_token.id}"]
      vm_id: &any_guest ["{vm.vm_id}", "{container.vm_id}"]
      vmid: *any_guest
      vmstatestorage: *any_storage
      vnet: ["{sdn_vnet.id}"]
      zone: ["{sdn_zone_*.id}"]
    types:
      acl:
        references:
          path: ["/vms/{vm.vm_id}", "/vms/{container.vm_id}", "/pool/{pool.pool_id}", "/storage/{storage_*.id}", "/sdn/zones/{sdn_zone_*.id}"]
      acme_account: {hide: [eab_hmac_key, eab_kid]} # they serve only the registration
      acme_certificate: {references: {account: ["{acme_account.name}"], domains.plugin: ["{acme_dns_plugin.plugin}"]}}
      acme_dns_plugin: {hide: [digest]} # it changes with every plugin
      apt_standard_repository: {leave_out: proxmox_apt_repository manages the same entries}
      ceph_pool: {hide: [pg_num]} # the autoscaler changes it
      cluster_options: {secrets: {http_proxy: "http_proxy=*@*"}}
      container: {references: {vm_id: [], idmap.container_id: [], mount_point.volume: ["{storage_*.id}", "{disk.id}"]}}
      download_file: &stored_file {leave_out: proxmox_file manages the same files, same_as: file}
      file:
        leave_out_if:
          "id=*:backup/*": they are backups, which jobs make and prune
          "id=*:iso/vm-*-cidata-*": they hold a VM's user_data, and go with that VM
      haresource: {references: {resource_id: ["vm:{vm.vm_id}", "ct:{container.vm_id}"], group: ["{hagroup.group}"]}}
      harule: {references: {resources: ["{haresource.resource_id}"]}}
      metrics_server: {secrets: {influx_token: "influx_db_proto=http*", opentelemetry_headers: type=opentelemetry}}
      network_linux_vlan: {references: {interface: *any_interface}}
      oci_image: *stored_file
      pool_membership: {leave_out_if: {"vm_id=?*": each guest's pool_id manages its membership}}
      realm_ldap: {secrets: {bind_password: "bind_dn=?*"}}
      realm_sync: {leave_out: "they run a task, and stand for no object"}
      replication: {references: {id: ["{vm.vm_id}-*", "{container.vm_id}-*"]}}
      snapshot: {leave_out_if: {name=vzdump: a backup is using them}}
      storage_pbs: {secrets: {encryption_key: "encryption_key_fingerprint=?*"}}
      storage_zfspool: {references: {zfs_pool: ["{node_disk_zfs.name}"]}}
      user:
        references: {user_id: ["*@{realm_ldap.realm}", "*@{realm_openid.realm}"]}
        secrets: {password: "user_id=*@pve", keys: "keys=?*"}
      vm:
        references:
          vm_id: []
          hostpci.mapping: ["{hardware_mapping_pci.name}"]
          usb.mapping: ["{hardware_mapping_usb.name}"]
          virtiofs.mapping: ["{hardware_mapping_dir.name}"]

