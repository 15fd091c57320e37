    certificate:
      overlay: certificate
      prefix: proxmox_virtual_environment_
      list: GET /nodes/{node_name}/certificates/info
      id: "{node_name}_certificate"
      import: ["{node_name}_certificate", "{node_name}"]
      members: listed
      volatile: [issuer, subject]
      attributes:
        certificate: {wire: pem, codec: trim, required: true}
        certificate_chain: {extra: true, unread: true, default: ""}
        private_key: {extra: true, secret: true, clears: true, required_to_create: true}
        overwrite: {local: true, type: bool, default: false}
        expiration_date: *certificate_end
        file_name: filename
        public_key_size: {wire: public-key-bits, volatile: true}
        public_key_type: {codec: "values:rsa=rsaEncryption", volatile: true}
        ssl_fingerprint: {wire: fingerprint, volatile: true}
        start_date: *certificate_start
        subject_alternative_names: {wire: san, volatile: true}

