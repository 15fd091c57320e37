hagroup:
  backing: source
  differences:
    - Another `group` replaces the resource.
data.hagroups: {backing: source}
haresource:
  backing: source
  differences:
    - Another `resource_id` replaces the resource.
    - Omitted, `failback`, `max_restart` and `max_relocate` hold the cluster's defaults instead of null.
data.haresources:
  backing: source
  differences:
    - The id is `haresources` with a `type` too.
harule: {backing: source}
