    sdn_controller_evpn:
      overlay: sdn
      prefix: proxmox_
      path: /cluster/sdn/controllers
      item: /cluster/sdn/controllers/{id}
      constants: {type: evpn}
      members: listed
      omitted: clears
      attributes:
        <<: &fabric_status
          pending: {extra: true, type: bool, computed: true, volatile: true}
          state: {extra: true, computed: true, volatile: true}
        id: controller
        asn: {required: true}
        digest: {extra: true, computed: true, volatile: true}
        fabric:
        peers: {type: set(string)}

