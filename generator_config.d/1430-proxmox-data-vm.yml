    vm:
      custom: true
      prefix: proxmox_
      members: listed
      attributes:
        id: {local: true, type: int, required: true}
        node_name: {local: true, required: true}
        timeouts: {local: true, object: single}
        timeouts.read: {codec: duration}
        name: {extra: true, default: ""}
        description: {extra: true, default: ""}
        status: {extra: true}
        tags: {extra: true, type: set(string), default: []}
        template: {extra: true, type: bool, default: false}
        cdrom: {extra: true, object: map, wire: cdrom}
        cdrom.file_id: file
        cpu: {object: single}
        cpu.affinity: {extra: true}
        cpu.architecture: {extra: true, wire: arch}
        cpu.cores: {extra: true, type: int}
        cpu.flags: {extra: true, wire: cpu.flags, type: set(string), codec: "list:;"}
        cpu.limit: {extra: true, wire: cpulimit, type: number}
        cpu.numa: {extra: true, type: bool}
        cpu.sockets: {extra: true, type: int}
        cpu.type: {extra: true, wire: cpu.cputype}
        cpu.units: {extra: true, wire: cpuunits, type: int}
        cpu.vcpus: {extra: true, type: int}
        rng: {extra: true, object: single, wire: rng0}
        rng.max_bytes: {type: int}
        rng.period: {type: int}
        rng.source:
        vga: {extra: true, object: single, wire: vga}
        vga.clipboard:
        vga.memory: {type: int}
        vga.type:
