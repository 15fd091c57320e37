ovirt:
  prefixes: [ovirt_]
  curated: [4.4.10, 4.5.3, 4.5.7]
  largest_integer: 2147483647
  computed: [id, status]

