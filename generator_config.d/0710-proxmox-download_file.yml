    download_file:
      overlay: download_file
      effects: true
      create: POST /nodes/{node_name}/storage/{datastore_id}/download-url
      members: listed
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        content_type: content
        file_name: {wire: filename, inherit: true}
        url: {required_to_create: true, unread: true, pattern: "^https?://."}
        checksum: {unread: true}
        checksum_algorithm: {unread: true}
        decompression_algorithm: {wire: compression, unread: true, enum: [gz, lzo, zst, bz2, xz]}
        verify: {wire: verify-certificates, unread: true, default: true, in_place: true}
        overwrite: {local: true, type: bool, default: true}
        overwrite_unmanaged: {local: true, type: bool, default: false}
        upload_timeout: {local: true, type: int, min: 1, default: 600}
        size: {extra: true, type: int, computed: true}
        source_size: {extra: true, type: int, computed: true}
        outdated: {extra: true, type: bool, computed: true}

