download_file:
  .: >-
    A file that a node downloads from a URL onto a storage. It needs only an API token. Its `id` is known in the plan.
    Downloading it again does not change any VM that was created from it. A node cannot unpack `import` content, so the
    machine that runs OpenTofu downloads such an image (`.gz`, `.bz2`, `.xz` or `.zst`), unpacks it and uploads it.
  id: &volume_id The volume id, as in `local:import/debian.qcow2`.
  node_name: The node that downloads the file.
  datastore_id: &storage The storage, which must take the content type.
  content_type: What the file is. Use `import` for a disk image, since any token can make a disk from that.
  file_name: >-
    The name to store the file under. The default is the last part of `url`. Its extension must suit the content type.
    `import` content loses the extension of its compression, and an `.img` is stored with `.qcow2` or `.raw` appended.
    The plan reads the start of the image to tell which, and assumes qcow2 if only the node can reach it.
    Characters other than ASCII letters, digits, `_`, `.` and `-` are replaced by `_`, and the plan fails if that
    gives two files the same name.
  url: Where to download it from.
  checksum: >-
    The checksum of the file as it is published, before it is unpacked: the digits, with or without a prefix such as
    `sha256:`, or the file's line from a checksum file. If you set it, later changes to the file at the URL are ignored.
  checksum_algorithm: The hash function of `checksum`. By default it follows from the number of digits.
  decompression_algorithm: >-
    How to unpack the download, for `iso` and `import` content. `import` content needs it only if `url` does not end
    in the extension of its compression.
  verify: Check the server's TLS certificate.
  overwrite: Download again when the size of the stored file, or of the one at the URL, has changed.
  overwrite_unmanaged: Replace a file of the same name that is already there, instead of failing.
  upload_timeout: How many seconds the download may take. An upload of the unpacked image may take as long again.
  size: &size The stored file's size in bytes.
  source_size: The size in bytes that the URL's server stated at the download.
  outdated: Whether a refresh found that the file must be downloaded again.

file:
  .: >-
    A file that is uploaded to a storage from the machine that runs OpenTofu. Images and container templates go
    through the API, but snippets and backups need SSH. New content is written in place, and `id` is known in the
    plan. `import` content that is compressed with gzip, bzip2, xz or zstd is unpacked, and an `.img` is stored with
    `.qcow2` or `.raw` appended, whichever it holds.
  id: The volume id, as in `local:snippets/web.yaml`.
  node_name: The node to send it to.
  datastore_id: *storage
  content_type: >-
    The file's content type. By default it follows from the extension of the file's name, also when the name changes.
  file_mode: The file's permissions in octal, such as `"0755"` for a hook script. Only for files sent by SSH; a user other than `root` needs `sudo` for `chmod`.
  overwrite: Take over a file of the same name that is already there, with a warning in the plan, instead of failing.
  timeout_upload: How many seconds the upload may take.
  upload_mode: How SSH carries the file. `stream` pipes it to `tee`, under `sudo` if need be; `sftp` writes as the SSH user.
  file_name: The name that it is stored under.
  file_size: *size
  source_size: The size in bytes of a compressed source that was unpacked.
  file_tag: >-
    `sha256:` followed by the SHA-256 of the source, before any unpacking.
  file_modification_date: When the source file was last changed; for `source_raw`, when the stored one was.
  outdated: Whether a refresh found that the stored file differs from its source.
  source_file: Takes the content from a file or URL. Write this or `source_raw`.
  source_file.path: A local path, or an `http` or `https` URL that is fetched from here.
  source_file.file_name: The name to store it under, instead of the last part of `path`. Changing the name replaces the resource.
  source_file.checksum: >-
    The checksum of the source, before any unpacking: the digits, with or without a prefix such as `sha256:`, or the
    file's line from a checksum file.
  source_file.insecure: Accept any TLS certificate of the URL's server.
  source_file.min_tls: The oldest TLS version to accept from that server, if not 1.2.
  source_file.changed: Has no effect; `outdated` reports a changed source.
  source_raw: Takes the content from text. Write this or `source_file`.
  source_raw.data: The content.
  source_raw.file_name: The name to store it under. Changing the name replaces the resource.
  source_raw.resize: Pad the content with spaces to this many bytes.

data.file:
  .: Looks up one file on a storage.
  <<: &stored
    id: *volume_id
    node_name: A node that has the storage.
    datastore_id: The storage.
    content_type: What the file is, such as `iso`, `import`, `vztmpl`, `snippets` or `backup`.
    file_name: The file's name.
    file_format: Its format, such as `qcow2`.
    file_size: *size
    vmid: The guest that a backup or disk belongs to.
data.files:
  .: Lists the files on a storage.
  <<: *stored
  file_name_regex: Keep only the files whose name matches this regular expression.

disk:
  .: A disk that belongs to no guest, and so outlives any VM that it is attached to. Attach it with a VM's `disk` block, by `datastore_id` and `path_in_datastore`. No edit replaces it; see [Moving a standalone disk](../guides/moving-a-disk.md).
  id: The volume id, as in `local-lvm:vm-999999999-data`. A move to another storage changes it.
  node_name: >-
    A node that has the storage. On local storage, changing the node moves the disk with its data. While the disk is
    attached to a VM, it moves only when that VM migrates.
  datastore_id: >-
    The storage, which must allow disk images. Changing it moves the disk with its data. If the disk is attached to a
    running VM, that VM is shut down during the copy.
  name: >-
    The last part of a new volume's name, which is random by default. A later change is only recorded in state. If the
    volume moves, Proxmox VE gives it a new name.
  size: The minimum size in GiB. The disk grows to this size, and cannot shrink.
  actual_size: The size in GiB, which is larger than `size` if someone grew the disk.
  actual_node_name: The node that the disk is on. It differs from `node_name` while a VM on another node has the disk.
  file_format: >-
    The disk's format. The default is `raw`, which is the only format that block storage supports. Changing it
    converts the disk by copying it, as a move does.
  path_in_datastore: The volume id without its storage.
  owner_id: >-
    The id of the guest that owns the volume. Proxmox VE deletes a volume together with its owner. The id is
    999999999, which no guest has, unless someone has moved the disk while it was attached to a VM.
  tracked_since: >-
    When this resource created, moved or first read the volume. A refresh looks for moves that were made after this
    time.
  leftovers: The ids of the temporary VM and the spare volume that an interrupted move left. The next apply removes them.
  attachments: The guests that had the disk at the last refresh.
  attachments.vm_id: The guest's id.
  attachments.interface: The slot, such as `scsi1`.
  attachments.running: Whether the guest runs with the disk.
