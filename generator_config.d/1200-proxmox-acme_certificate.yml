    acme_certificate:
      overlay: acme_certificate
      list: GET /nodes/{node_name}/certificates/info
      id: "{node_name}"
      members: listed
      computed: [fingerprint, issuer, subject]
      volatile: [fingerprint, issuer, subject]
      attributes:
        account: {extra: true, required: true}
        domains: {extra: true, object: list, key: domain, required: true}
        domains.domain: {required: true, codec: lower}
        domains.alias: {clears: true}
        domains.plugin: {clears: true}
        force: {local: true, type: bool, default: false}
        certificate: {wire: pem, volatile: true}
        not_after: &certificate_end {wire: notafter, codec: time, volatile: true}
        not_before: &certificate_start {wire: notbefore, codec: time, volatile: true}
        subject_alternative_names: {wire: san, volatile: true}

