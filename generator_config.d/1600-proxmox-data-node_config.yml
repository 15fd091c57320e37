    node_config:
      like: node_config
      attributes:
        description: {codec: trim, default: ""}
