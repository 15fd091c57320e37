const apiSchema = [
  {
    "path": "/nodes/{node}/qemu/{vmid}/config",
    "info": {
      "GET": {
        "allowtoken": 1,
        "parameters": {"properties": {"current": {"type": "boolean", "optional": 1, "default": "0"}}},
        "returns": {"properties": {"startup": {"type": "string", "format": "pve-startup-order"}}}
      },
      "POST": {
        "allowtoken": 0,
        "description": "A sentence of the publisher.",
        "permissions": {"check": ["perm", "/vms/{vmid}", ["VM.Config.CPU"]], "description": "A sentence of the publisher."},
        "parameters": {
          "properties": {
            "vmid": {"type": "integer", "format": "pve-vmid", "optional": 1},
            "cores": {"type": "integer", "minimum": "1", "maximum": 64, "default": 1},
            "shares": {"type": "integer", "optional": "1", "default": "A sentence of the publisher."},
            "keyboard": {"type": "string", "optional": 1, "enum": ["de", "fi"], "default": "none"},
            "affinity": {"type": "string", "optional": 1, "pattern": "(?^i:[a-f]+)", "requires": "cores"},
            "hint": {"type": "string", "optional": 1, "pattern": "(?!x).*"},
            "startup": {"type": "string", "optional": 1, "format": "pve-startup-order", "typetext": "[[order=]\\d+] ,mode=<fast|slow> [,on=<1|0>]"},
            "net[n]": {
              "type": "string", "optional": 1,
              "format": {
                "model": {"type": "string", "default_key": 1},
                "virtio": {"alias": "macaddr", "keyAlias": "model"}
              }
            }
          }
        },
        "returns": {"type": "string"}
      }
    }
  }
];
Viewer.show(apiSchema, [1, 2]);
