    ceph_status:
      overlay: ceph_status
      prefix: proxmox_
      id: "{fsid}"
      attributes:
        node_name: {local: true}
        fsid: {extra: true}
        health_status: {extra: true, wire: health.status}
        quorum_names: {extra: true, type: list(string)}

