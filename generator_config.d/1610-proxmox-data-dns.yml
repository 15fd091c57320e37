    dns:
      like: dns
      attributes:
        domain: {wire: search, default: ""}
        servers: {extra: true, type: list(string), default: []}
