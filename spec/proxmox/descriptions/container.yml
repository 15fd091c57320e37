container:
  .: >-
    A Linux container, with its volumes and network interfaces. Changes are made in place, and the plan announces any
    restart. If you create the container without `clone` or `restore`, the provider enforces the defaults below as if
    you had written them, both at the top level and inside each block that you write. A cloned, restored or imported
    container keeps
    its current value for every attribute that you omit.
  id: The container's id, as text.
  node_name: >-
    The node that the container should be on. To change it, also set `migrate`, unless the container is already on the
    new node.
    With `node_names`, leave it out, and it reports where the container is.
  vm_id: The container's id in the cluster. If you omit this, a free one is chosen.
  description: Notes that the web interface shows, in Markdown.
  tags: The container's tags. Their order and case make no difference.
  pool_id: >-
    The pool that the container is in. If you omit this, the provider leaves pool membership alone. Changing it to
    `""` takes the container out of its pool.
  started: Whether the container should be running. This is ignored for a template.
  template: Whether the container is a template. Turning it on shuts the container down and converts it, which cannot be undone.
  start_on_boot: Whether the container starts when its node boots.
  protection: >-
    Whether Proxmox VE refuses to remove the container, and to add, change or remove its mount points. The provider
    never turns this off by itself, so apply `false` before you destroy the container.
  unprivileged: >-
    Whether the container's root is an ordinary user on the node, which is much safer. It cannot change after the
    container is created. A clone inherits it from its source.
  hook_script_file_id: The snippet that the node runs as the container starts and stops. Only root@pam may set it.
  environment_variables: >-
    The environment of the container's first process. If you omit this, the provider leaves the environment alone,
    including one that came with an OCI image. `{}` empties it.
  timezone: The container's time zone, such as `Europe/Vienna`, or `host` for the node's.

  migrate: >-
    Whether to migrate the container to `node_name` if it is on another node. A migration restarts the container.
    Without this, a container that has moved stays where it is, and the plan warns.
  keep_unmanaged_devices: >-
    Whether to keep every mount point and network interface that you do not declare, including those that someone
    added by hand.
  restart: >-
    Whether an apply may restart the container. With `never`, a change that needs a restart waits. The default is the
    provider's `restart` argument.
  restart_group: >-
    Guests with the same group name restart one at a time. Each waits until the previous one is running and has its
    address. If one fails, the rest are not restarted.
  restart_triggers: >-
    Arbitrary values. Changing any of them restarts the container. Setting the attribute for the first time restarts
    nothing.
  shutdown_timeout: How long a clean shutdown may take, such as `"5m"`. The default is `timeout_delete`.
  force_stop: Whether to kill the container if a clean shutdown times out. By default, only a destroy does so.
  timeout_clone: How many seconds cloning may take.
  timeout_create: How many seconds creating the container may take.
  timeout_update: >-
    How many seconds each change, start or migration may take. The same limit applies to waiting for a backup to
    release its lock.
  timeout_delete: How many seconds a clean shutdown may take, unless `shutdown_timeout` is set.
  timeout_start: Has no effect.

  guest_identity: >-
    A value by which the provider tells this guest from a later one that reuses its id. Do not rely on it, because its
    form may change.
  restart_count: >-
    The number of restarts that plans have announced. If a plan raises it, the apply restarts the container. If a plan
    leaves it unknown, the apply may restart the container.
  pending_changes: The attributes whose new value takes effect at the container's next start.
  ip_address: >-
    The container's first address that other machines can reach, preferring IPv4. Only addresses on the container's
    own network interfaces count.
  ipv4: The first IPv4 address of each interface inside the running container, by name, without loopback.
  ipv6: The first IPv6 address of each interface inside the running container, by name, without loopback.

  clone: Makes the container as a copy of another, usually a template.
  clone.vm_id: The id of the container to copy.
  clone.full: Whether the volumes are copied. Otherwise they are linked to those of the source, which must be a template.
  clone.node_name: The node of the source. You can omit it, because the provider finds the source by its id.
  clone.datastore_id: The storage for a full clone's volumes. `""` keeps each on the storage of its source.

  console: The container's consoles.
  console.enabled: Whether the container has `/dev/console`.
  console.type: What the console in the web interface opens. `shell` needs no login.
  console.tty_count: How many terminals the container has.

  cpu: The container's share of the node's processors. A new container without this block gets one core.
  cpu.architecture: The architecture of the container's programs.
  cpu.cores: How many cores the container may use. 0 is all of the node's.
  cpu.limit: The most CPU time that it may use, in cores. 0 is no limit.
  cpu.units: Its weight against other guests when they compete for CPU time.

  device_passthrough: A device of the node that the container may use. The first block is `dev0`, and so on. Only root@pam may set it.
  device_passthrough.path: The device's path on the node.
  device_passthrough.mode: The device's permissions in the container, in octal.
  device_passthrough.uid: The user that owns it in the container.
  device_passthrough.gid: The group that owns it in the container.
  device_passthrough.deny_write: Whether the container may only read it.

  disk: The root volume. Removing this block changes only the state.
  disk.datastore_id: Its storage, which must take container volumes. Changing it moves the volume, and restarts the container.
  disk.size: The volume's minimum size in GiB. It can grow while the container runs, and cannot shrink.
  disk.actual_size: &actual The size that the volume has, in GiB.
  disk.path_in_datastore: The volume's id, such as `local-lvm:vm-100-disk-0`.
  disk.acl: &acl Whether POSIX access control lists are switched on explicitly.
  disk.quota: &quota Whether user quotas work inside it. Only a privileged container can have them.
  disk.replicate: &replicate Whether replication jobs copy it.
  disk.mount_options: &options Options such as `noatime` and `discard`, in any order.

  features: >-
    Extra permissions for the container. On an unprivileged container, only root@pam may change a feature other than
    `nesting`. On a privileged container, only root@pam may change any feature. Removing the block turns them all off.
  features.nesting: Whether it may run containers of its own. Recent versions of systemd need that too.
  features.keyctl: Whether an unprivileged container may use the kernel's key rings, as Docker does.
  features.fuse: Whether it may mount FUSE file systems.
  features.mknod: Whether an unprivileged container may make some device nodes.
  features.mount: The types of file system that it may mount, such as `nfs` and `cifs`.

  idmap: >-
    Maps a range of the container's user or group ids to ids on the node. It needs SSH to the node, and a change
    restarts the container.
  idmap.type: Whether the range is of users or of groups.
  idmap.container_id: The first id in the container.
  idmap.host_id: >-
    The id on the node that `container_id` maps to. `/etc/subuid` or `/etc/subgid` must grant the range to root.
  idmap.size: How many ids the range has.

  initialization: What Proxmox VE sets up inside the container.
  initialization.hostname: The container's host name, which is also its name in the web interface.
  initialization.entrypoint: The command of the container's first process. If you omit this, it is the image's, or `/sbin/init`.
  initialization.dns: Name resolution. Without it, the container has the node's settings.
  initialization.dns.domain: The search domain.
  initialization.dns.servers: The addresses of the name servers.
  initialization.dns.server: The addresses of the name servers, separated by spaces.
  initialization.ip_config: The addresses of one network interface. The first block goes with the first `network_interface`, and so on.
  initialization.ip_config.interface: The slot of the interface that the block goes with.
  initialization.ip_config.ipv4: Its IPv4 settings.
  initialization.ip_config.ipv4.address: An address with its prefix length, `dhcp`, or `manual`.
  initialization.ip_config.ipv4.gateway: The default gateway.
  initialization.ip_config.ipv6: Its IPv6 settings.
  initialization.ip_config.ipv6.address: An address with its prefix length, `dhcp`, `auto`, or `manual`.
  initialization.ip_config.ipv6.gateway: The default gateway.
  initialization.user_account: >-
    The root user's credentials. Proxmox VE sets them only when it creates the container from a template archive. A
    later edit therefore fails the plan, and a clone keeps the credentials of its source.
  initialization.user_account.password: Root's password, of at least 5 characters.
  initialization.user_account.keys: The public SSH keys that may log in as root.

  memory: The container's memory. A new container without this block gets the defaults.
  memory.dedicated: The most memory that it may use, in MiB.
  memory.swap: The most swap space that it may use, in MiB.

  mount_point: >-
    A volume, or a folder of the node, that is mounted in the container. You can add or grow a mount point while the
    container runs. Removing a block detaches its volume and keeps the data.
  mount_point.interface: >-
    The slot, such as `mp2`. If you omit this, an existing mount point is found by its `path` and keeps its slot, and
    a new one uses the first free slot.
  mount_point.path: Where it is mounted in the container.
  mount_point.volume: >-
    What to mount, in one of three forms. A storage name such as `local-lvm` creates a volume of `size` there, and
    changing the name moves the volume. A volume id mounts that existing volume. A path mounts that folder of the
    node, and only root@pam may set one.
  mount_point.size: The volume's minimum size, such as `"10G"`. It cannot shrink. All units are powers of 1024.
  mount_point.actual_size: *actual
  mount_point.active: Whether it is mounted. It reads `false` after someone has detached it, and apply then mounts it again.
  mount_point.path_in_datastore: The volume's id, or the path on the node.
  mount_point.delete_on_remove: >-
    Whether removing this block deletes the volume, instead of detaching it. Apply it before you remove the block.
  mount_point.acl: *acl
  mount_point.backup: Whether backups include the volume.
  mount_point.quota: *quota
  mount_point.read_only: Whether the container may only read it.
  mount_point.replicate: *replicate
  mount_point.shared: Whether a path on the node is the same on all nodes, so that the container can migrate.
  mount_point.mount_options: *options

  network_interface: A network interface. Its addresses are in `initialization.ip_config`.
  network_interface.interface: >-
    The slot, such as `net1`. If you omit this, an existing interface is found by its `name` and keeps its slot, and a
    new one uses the first free slot.
  network_interface.name: Its name in the container, such as `eth0`.
  network_interface.enabled: Whether the container has the interface.
  network_interface.bridge: The bridge or VNet that it is plugged into.
  network_interface.mac_address: The interface's MAC address. By default, Proxmox VE generates one.
  network_interface.vlan_id: The VLAN that its traffic is tagged with. 0 is none.
  network_interface.firewall: Whether the container's firewall rules apply to it.
  network_interface.host_managed: Whether the node configures its addresses, for an image that cannot do so itself.
  network_interface.mtu: The interface's MTU in bytes. 0 uses the bridge's MTU.
  network_interface.rate_limit: The limit on the interface's traffic, in MB/s. 0 is no limit.

  operating_system: What the container is created from. It is required unless you write a `clone` or `restore` block.
  operating_system.template_file_id: >-
    The template archive or OCI image to unpack, such as `local:vztmpl/debian-13.tar.zst`. For a clone or an imported
    container, the value is only recorded in state.
  operating_system.type: The distribution, which tells Proxmox VE how to write the host name and the network settings into it. With `unmanaged` it writes none.

  startup: >-
    When the container starts and stops, relative to other guests, as its node boots and shuts down. Removing the
    block unsets these values.
  startup.order: >-
    Guests start in ascending order of this number, and stop in descending order. With -1, the container starts after
    all guests that have an order.
  startup.up_delay: How many seconds pass before the next guest starts. -1 is none.
  startup.down_delay: How many seconds its shutdown may take. -1 is the engine's default.

  wait_for_ip: >-
    Which kind of address an apply waits for after it starts the container. Without this block, it waits for any
    address, provided that an interface has one configured. If the time runs out, the apply warns and does not fail.
  wait_for_ip.ipv4: Whether to wait for an IPv4 address.
  wait_for_ip.ipv6: Whether to wait for an IPv6 address.
  wait_for_ip.timeout: How long to wait.
data.container:
  .: Looks up one container by its id.
  id: The container's id, as text.
  <<: &summary
    vm_id: The container's id.
    node_name: The container's node.
    name: The container's host name.
    status: Whether it is `running` or `stopped`.
    template: Whether it is a template.
    tags: The container's tags, sorted.
data.containers:
  .: Lists the containers and container templates that this login may see, by node and id.
  <<: *summary
  tags: The tags of a container. As an argument, keeps the containers that have all of these.
  filter: Keeps the containers in which one property has any of the given values. A container must pass every filter.
  filter.name: The property.
  filter.values: The values to accept.
  filter.regex: Read the values as regular expressions.
