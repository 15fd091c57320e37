    file:
      overlay: file
      effects: true
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: fixed
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        content_type: {extra: true, replace: true, enum: [backup, import, iso, snippets, vztmpl]}
        file_mode: {local: true, pattern: "^0?[0-7]{3}$"}
        overwrite: {local: true, type: bool, default: true}
        timeout_upload: {local: true, type: int, min: 1, default: 1800}
        upload_mode: {local: true, enum: [stream, sftp], default: stream}
        file_name: {extra: true, computed: true}
        file_size: {extra: true, type: int, computed: true}
        source_size: {extra: true, type: int, computed: true}
        file_tag: {extra: true, computed: true}
        file_modification_date: {extra: true, computed: true}
        outdated: {extra: true, type: bool, computed: true}
        source_file: {block: one, local: true}
        source_file.path: {required: true}
        source_file.file_name: {default: ""}
        source_file.checksum: {default: ""}
        source_file.insecure: {type: bool, default: false}
        source_file.min_tls: {default: "", enum: ["1.0", "1.1", "1.2", "1.3"]}
        source_file.changed: {type: bool, default: false}
        source_raw: {block: one, local: true}
        source_raw.data: {required: true}
        source_raw.file_name: {required: true}
        source_raw.resize: {type: int, min: 0, max: 1073741824, default: 0}

