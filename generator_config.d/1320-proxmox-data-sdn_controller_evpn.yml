    sdn_controller_evpn:
      like: sdn_controller_evpn
      attributes:
        fabric: {wire: fabric, default: ""}
        peers: {type: set(string), default: []}
