apt_repository:
  .: Enables or disables an entry in a node's APT sources. The entry must exist, and a destroy leaves it as it is.
  id: An id made from the node, the file and the index.
  node: The node's name.
  file_path: The file that holds the entry, such as `/etc/apt/sources.list.d/proxmox.sources`.
  index: The entry's position in that file, from 0.
  enabled: Whether APT uses the entry.
  comment: The entry's comment.
  components: Its components, such as `main`.
  file_type: The file's syntax, `list` or `sources`.
  package_types: What it offers, of `deb` and `deb-src`.
  suites: Its suites, such as `trixie`.
  uris: Its addresses.

apt_standard_repository:
  .: Adds one of Proxmox's own package repositories to a node. The API cannot remove one, so a destroy leaves it; `proxmox_apt_repository` can disable it.
  id: An id made from the node and the handle.
  node: The node's name.
  handle: The repository, as `enterprise`, `no-subscription` or `test`, or one of those after a Ceph release, as in `ceph-squid-no-subscription`.
  name: Its name in the web interface.
  description: What the node says that it is for.
  file_path: The file that holds its entry.
  index: The entry's position in that file, from 0.
  status: 1 if it is enabled, 0 if it is disabled, and null if the node has not added it.
