vm:
  on_origin_change: >-
    What a change of `clone.vm_id`, or of the boot disk's `file_id` or `import_from`, does. By default another
    source replaces the VM, and another image is only recorded.
    With `rebuild` it is an update: one restart swaps in a new boot disk, and the id, MAC addresses, settings and
    other disks stay. The old boot disk is deleted once the guest is ready.

"*":
  ready_check: >-
    What shows that the guest is ready after a start. The next member of its `restart_group` waits for it. A guest
    that is not ready in time gets a warning in a create, and fails the apply in a restart or a rebuild.
  ready_check.port: The TCP port that must accept a connection.
  ready_check.path: A path such as `"/healthz"`. With it, the check is an HTTP request that must get a 2xx status.
  ready_check.scheme: >-
    The scheme of the HTTP request; by default `http`. No proxy is used, no redirect is followed, and the certificate
    is not verified.
  ready_check.host: >-
    The host name or IP address to try, from the machine that runs the apply. The default is the guest's own address.
  ready_check.timeout: How long the guest may take to begin to answer, such as `"90s"`; by default 5 minutes.
  ready_check.settle: For how long it must then go on answering without a break, such as `"30s"`; by default not at all.
  rollback_on_failure: >-
    Whether to undo a restart or a rebuild after which the guest does not start, or is not ready. Its former settings
    and boot disk are put back, it is started, and the apply fails. Its power is cut if it does not shut down in time.
  snapshots_before_restart: >-
    How many snapshots to keep from before restarts. One is taken in each announced restart, while the guest is down and
    before the changes are made. The oldest beyond this number are deleted, so `0` deletes them all. Other snapshots are
    never touched, and omitting the attribute leaves all as they are.
