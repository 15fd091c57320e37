template:
  .: >-
    A template, made from a cloud image (`image`), from an OVA file on a host (`ova`), or from a stopped VM (`vm_id`).
    Another image is an update that adds a version, which `latest_version_id` then names. An update never deletes a
    version. A destroy deletes the versions that were made from images, and fails before it deletes any while a thin
    VM is based on one. See [Golden images](../../guides/golden-images.md).
  image: >-
    The cloud image to make the template from: raw or qcow2, and optionally compressed with gzip, bzip2, xz or zstd.
    The template gets one bootable VirtIO-SCSI disk and no NIC, and its `os_type` defaults to `other_linux`.
    For an imported template, the first value is only recorded in state, unless its checksum shows it to be new.
  image.url: >-
    The HTTP or HTTPS address of the image, which the machine that runs OpenTofu downloads. Set this or `file`.
  image.file: The path of the image on the machine that runs OpenTofu. Set this or `url`.
  image.checksum: >-
    The checksum of the file as it is published, before it is unpacked: `sha256:` or `sha512:` and the digits, the
    digits alone, or the file's line from a checksum file. While it stays the same, another `url` or `file` adds no
    version. Without it, new content at the same address is not detected.
  image.storage_domain_id: The id of the storage domain for the template's disk. Another domain adds a version there.
  ova: >-
    An OVA file on a host to import the template from. This needs an administrator's role. The engine cannot import
    an OVA as a version, so another file replaces the template.
  ova.path: The absolute path of the file on the host. The user `vdsm` must be able to read it.
  ova.host_id: The id of the host that reads the file.
  ova.storage_domain_id: The id of the storage domain for the template's disks.
  cluster_id: >-
    The id of the template's cluster. Every cluster of that data center can use the template. The default is the
    cluster of the VM or of the OVA's host, or for an image the first cluster of the storage domain's data center.
  latest_version_id: >-
    The id of the version that holds the configured image. Use it as a VM's `template_id`. It is the template's own id
    until the image changes, and always for `vm_id` and `ova`. A version that someone else adds does not change it.
  image_versions: The ids of the versions that were made from images, each under a key that stands for its image.
  name: The template's name. For a new version of a template, give the name of the base template.
  vm_id: The id of the VM to copy, which must be stopped. For an imported template, the value is only recorded in state.
  seal: Whether host keys and other machine-specific data are removed from the copy. This works only for Linux.
  clone_permissions: Whether the VM's permissions are copied to the template.
  base_template_id: The id of the template that this is a version of. A base template has its own id here.
  status: "`ok`, `locked` while its disks are copied, or `illegal`."
  delete_protected: Whether the engine refuses to delete the template. New VMs inherit it.
  stateless: Whether new VMs lose their disks' changes at each shutdown.
  bios_type: The chipset and firmware of new VMs.
  memory: Memory of new VMs, in bytes or as text such as `4GiB`.
  maximum_memory: How far the memory of new VMs can grow while they run.
  guaranteed_memory: Memory that hosts keep free for each new VM.

disk_from_image:
  .: >
    A disk filled from a raw, qcow2 or ISO file, which may be compressed with gzip, bzip2, xz or zstd. The machine that
    runs OpenTofu reads or downloads it, and sends it straight to a host or, when none can be reached, through the
    engine's image proxy. A failed upload leaves no disk behind. Only another image replaces the disk. Any other edit
    that would lose its data fails the plan.
  source_file: >-
    The path of the file. Set this or `url`. A qcow2 file needs `format = "cow"`. Another path replaces the disk, unless
    `checksum` stays the same. For an imported disk, the value is only recorded in state.
  url: The HTTP or HTTPS address of the file. Another address replaces the disk, unless `checksum` stays the same.
  checksum: >-
    The checksum of the file as it is published, before it is unpacked: `sha256:` or `sha512:` and the digits, the
    digits alone, or the file's line from a checksum file. Another checksum replaces the disk, but adding or removing
    one does not. Without it, changes to the file's content are not detected.
  size: The size that the guest sees, in bytes.
  status: "`ok`, `locked` while the engine works on the disk, or `illegal`."
