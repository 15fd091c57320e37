hardware_mapping_dir:
  .: A name for a directory of each node, which VMs can share through virtiofs.
  <<: &mapping
    id: The same as `name`.
    name: The name by which guests refer to the mapping.
    comment: Free text.
    map: What the name stands for on each node.
    map.node: The node's name.
  map.path: The directory's absolute path, which must exist.
hardware_mapping_pci:
  .: A name for PCI devices of the nodes, so that VMs can pass one through on any node and without root's login.
  <<: &device
    <<: *mapping
    map.comment: Free text about this device.
    map.id: The device's vendor and product, as in `8086:1572`.
  map.path: The device's address, as in `0000:01:00.0`. Without the last number it means all its functions.
  map.iommu_group: The device's IOMMU group. A VM starts only if it is the actual one.
  map.subsystem_id: The device's subsystem vendor and product. A VM starts only if they are the actual ones.
  mediated_devices: Whether the devices are split into mediated ones, such as virtual GPUs.
hardware_mapping_usb:
  .: A name for USB devices of the nodes, so that VMs can pass one through on any node and without root's login.
  <<: *device
  map.path: The port, as in `1-2.1`. Without it, the device is found by `id` wherever it is plugged in.

data.hardware_mappings:
  .: Lists the hardware mappings of one type, and can check them against a node's hardware.
  id: Always `hardware_mappings`.
  type: The kind of mapping.
  check_node: The node on which to check each mapping.
  ids: The mappings' names.
  checks: The problems that were found on `check_node`.
  checks.mapping_id: The mapping's name.
  checks.message: What is wrong.
  checks.severity: "`warning` or `error`."

data.hardware_pci:
  .: Lists a node's PCI devices.
  node_name: The node's name.
  pci_class_blacklist: The classes to leave out, as two hex digits each. If you omit this, memory controllers, bridges and processors are left out; `[]` lists all.
  filters: Keeps only the devices that match all of these.
  filters.id: The start of the address.
  filters.class: The start of the class, in hex.
  filters.vendor_id: The start of the vendor's id, in hex.
  filters.device_id: The start of the product's id, in hex.
  id: The device's address, as in `0000:01:00.0`.
  class: Its class, as in `0x020000`.
  vendor: Its vendor's id, as in `0x8086`.
  vendor_name: Its vendor's name.
  device: Its product's id.
  device_name: Its product's name.
  subsystem_vendor: The id of the card's vendor.
  subsystem_vendor_name: The name of the card's vendor.
  subsystem_device: The card's product id.
  subsystem_device_name: The card's product name.
  iommu_group: Its IOMMU group, or -1 if it has none.
  mdev: Whether it can be split into mediated devices.
