# The subjects by which tools/docs arranges the reference. A subject lists names or patterns, and a name
# goes to the first subject that matches it. A name that matches none goes under "Other".
#
# "pages" sets each page's subcategory, which groups the registry's index. It matches the page's file name.
# "attributes" groups the top-level attributes of a resource's page, in this order.
ovirt:
  pages:
    - Virtual machines:
        [vm, vms, vm_pool*, vm_power, vm_snapshot, vm_rollback, snapshot*, instance_type*, wait_for_ip]
    - Scheduling: [affinity_*, vm_affinity_group, scheduling_polic*]
    - Parts of a VM: [vm_*, nic, disk_attachment*]
    - Templates: [template*, blank_template]
    - Storage: [disk*, storage_*]
    - Networks: [network*, cluster_network*, host_network*, vnic_profile*, mac_pool*, external_provider*]
    - Data centers and hosts: [datacenter*, cluster*, host*]
    - Quotas and QoS: [quota*, qos*]
    - Users and permissions: [user*, group*, role*, permission*]
    - Tags and bookmarks: [tag*, bookmark*]
  attributes:
    vm:
      - General: [name, cluster_id, id, description, comment, os_type, vm_type, instance_type_id, tag_ids, quota_id]
      - Template and origin:
          [template_*, effective_template_id, on_origin_change, clone*, snapshot_id, use_latest_template_version,
           stateless]
      - Processors and memory: [cpu_*, custom_cpu_model, memory*, maximum_memory, huge_pages, numa_nodes]
      - Disks: [disks, owned_disk_ids, cd_iso, io_threads, virtio_scsi_*, keep_unmanaged_devices]
      - Network: [nics, multi_queues_enabled, wait_for_ip*, ip_address*]
      - Cloud-init and sysprep: [initialization*]
      - Power and restarts:
          [power_state, status, restart*, ready_check, rollback_on_failure, snapshots_before_restart, pending_changes,
           shutdown_timeout, force_stop]
      - Placement and high availability:
          [host_id, placement_*, affinity_*, high_availability*, lease, storage_error_resume_behaviour]
      - Firmware and boot:
          [bios_type, boot_*, kernel_*, initrd_path, tpm_enabled, timezone, serial_policy*, custom_*]
      - Console and devices:
          [graphics_protocols, video_type, monitors, keyboard_layout, serial_console, smartcard_enabled,
           soundcard_enabled, usb_support, sso, rng_device, watchdog, host_devices]
      - Safety and timeouts: [delete_protected, "*_effects", timeouts]

proxmox:
  pages:
    - Virtual machines and containers: [vm, guest_power, virtual_environment_vm*, virtual_environment_container*]
    - Disks and files: [disk, file*, download_file, import_metadata, oci_image]
    - Storage: [storage_*, datastores, ceph_*, node_disk_zfs]
    - Snapshots, backups and replication: [snapshot*, backup*, guest_*, replication*]
    - High availability: [hagroup*, haresource*, harule]
    - Firewall: ["*firewall*"]
    - Networks: [network_*]
    - Software-defined networks: [sdn_*]
    - Hardware: [hardware_*]
    - Certificates: [acme_*, virtual_environment_certificate]
    - Users and permissions: [acl, realm_*, "*user*", "*_group*", "*_role*"]
    - Pools: [pool_membership, virtual_environment_pool*]
    - Cluster and nodes: [cluster_options, metrics_server, version, node*, apt_*, "*_dns", "*_hosts", "*_time"]
  attributes:
    virtual_environment_vm:
      - General: [node_name*, name, vm_id, id, guest_identity, description, tags, pool_id, operating_system]
      - Templates and clones: [clone, restore, on_origin_change, template]
      - Processors and memory: [cpu*, memory, numa, shares, allow_ksm, amd_sev]
      - Disks: [disk, cdrom, scsi_hardware, virtiofs, vmstatestorage, keep_unmanaged_devices]
      - Network and guest agent: [network_*, agent, ip_address, "*_addresses"]
      - Cloud-init: [initialization]
      - Power and restarts:
          [started, on_boot, startup, restart*, reboot*, ready_check, rollback_on_failure, snapshots_before_restart,
           pending_changes, shutdown_timeout, force_stop, hotplug]
      - Migration: [migrate*]
      - Firmware and boot:
          [bios, machine, boot_order, efi_disk, tpm_state, smbios, acpi, localtime, kvm*, hook_script_file_id]
      - Console and devices:
          [vga, keyboard_layout, tablet_device, serial_device, audio_device, usb, hostpci, rng, watchdog]
      - Safety and destroy: [protection, "*_on_destroy", "*_effects"]
      - Timeouts: [timeout_*]
