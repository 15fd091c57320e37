    oci_image:
      overlay: oci_image
      effects: true
      create: POST /nodes/{node_name}/storage/{datastore_id}/oci-registry-pull
      members: listed
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        file_name: {wire: filename, inherit: true, pattern: '^[^/]+\.tar$'}
        reference: {required_to_create: true, unread: true}
        overwrite: {local: true, type: bool, default: true}
        overwrite_unmanaged: {local: true, type: bool, default: false}
        upload_timeout: {local: true, type: int, min: 1, default: 600}
        size: {extra: true, type: int, computed: true}
        outdated: {extra: true, type: bool, computed: true}

