cluster_options:
  location_latitude: The cluster's latitude in degrees. Set it together with `location_longitude`.
  location_longitude: The cluster's longitude in degrees. Set it together with `location_latitude`.
  location_name: A name for the cluster's site. It needs the latitude and the longitude.

node_config:
  location_latitude: The node's latitude in degrees, if it differs from the cluster's. Set it together with `location_longitude`.
  location_longitude: The node's longitude in degrees, if it differs from the cluster's. Set it together with `location_latitude`.
  location_name: A name for the node's site. It needs the latitude and the longitude.

container:
  disk.idmap: &idmap >-
    How user and group ids in the container map to the owners of this volume's files. Write `passthrough` to keep
    every id, or ranges such as `u:1000:2000:1;g:100:50:5`: user or group, first id in the container, first id on
    the volume, and count.
  mount_point.idmap: *idmap

vm:
  cpu_level: The highest basic CPUID leaf that an x86 guest may query. Some Windows guests with Hyper-V boot only with `30`.
  network_device.host_tunnel: Whether the host segments the UDP tunnel traffic of a VirtIO NIC on the guest's behalf.

data.file:
  approximate_size: &approximate_size An estimate of the size in bytes, from a storage that cannot tell the exact size.

data.files:
  files.approximate_size: *approximate_size
