proxmox:
  resources:
    # Access control
    user:
      prefix: proxmox_virtual_environment_
      path: /access/users
      item: /access/users/{user_id}
      id: "{user_id}"
      overlay: user
      members: listed
      attributes:
        user_id: userid
        password: {secret: true, in_place: true}
        enabled: {wire: enable, default: true}
        expiration_date: {wire: expire, codec: time, default: "1970-01-01T00:00:00Z"}
        groups: {type: set(string), default: []}
        comment: &access_text {codec: trim, default: ""}
        email: {default: ""}
        first_name: {wire: firstname, codec: trim, default: ""}
        last_name: {wire: lastname, codec: trim, default: ""}
        keys: {default: "", unchecked: true}
        <<: &access_inline_acl
          acl: {block: set, extra: true, deprecated: Use proxmox_acl instead.}
          acl.path: {required: true}
          acl.role_id: {wire: roleid, required: true}
          acl.propagate: {type: bool, default: false}
    group:
      prefix: proxmox_virtual_environment_
      path: /access/groups
      item: /access/groups/{group_id}
      id: "{group_id}"
      overlay: group
      members: listed
      attributes:
        <<: *access_inline_acl
        group_id: groupid
        comment: *access_text
        members: {type: set(string), computed: true}
    role:
      prefix: proxmox_virtual_environment_
      path: /access/roles
      item: /access/roles/{role_id}
      read: none
      find: [role_id]
      id: "{role_id}"
      members: listed
      attributes:
        role_id: roleid
        privileges: {wire: privs, type: set(string), required: true}
        special: {absent: "0"}
    user_token:
      item: /access/users/{user_id}/token/{token_name}
      id: "{user_id}!{token_name}"
      overlay: user_token
      members: listed
      attributes:
        comment: {codec: trim, clears: true}
        expiration_date: {wire: expire, codec: time, clears: true}
        privileges_separation: {wire: privsep, default: true}
        value: {extra: true, computed: true, unread: true, sensitive: true}
    acl:
      list: GET /access/acl
      create: &access_grant PUT /access/acl?path={path}&roles={role_id}&users={user_id}&groups={group_id}&tokens={token_id}
      update: *access_grant
      delete: PUT /access/acl?delete=1&path={path}&roles={role_id}&users={user_id}&groups={group_id}&tokens={token_id}
      import: [none]
      overlay: acl
      members: listed
      attributes:
        id: &access_overlay_id {extra: true, computed: true}
        role_id: roles
        user_id: users
        group_id: groups
        token_id: tokens
      required: [path, role_id]
      clears: [user_id, group_id, token_id]
      replace: [path, role_id, user_id, group_id, token_id]
      defaults: {propagate: true}
    pool:
      prefix: proxmox_virtual_environment_
      path: /pools
      read: GET /pools?poolid={pool_id}
      update: PUT /pools?poolid={pool_id}
      delete: DELETE /pools?poolid={pool_id}
      id: "{pool_id}"
      members: listed
      attributes:
        pool_id: {wire: poolid, required: true, replace: true}
        comment: *access_text
        members: {object: list, computed: true}
        members.id:
        members.type: {unchecked: true}
        members.node_name: node
        members.vm_id: {wire: vmid, absent: "0"}
        members.datastore_id: {wire: storage, default: ""}
    pool_membership:
      create: PUT /pools?poolid={pool_id}&vms={vm_id}&storage={storage_id}&allow-move=1
      read: GET /pools?poolid={pool_id}
      delete: PUT /pools?poolid={pool_id}&vms={vm_id}&storage={storage_id}&delete=1
      import: ["{pool_id}/vm/{vm_id}", "{pool_id}/storage/{storage_id}"]
      overlay: pool_membership
      members: listed
      attributes:
        id: *access_overlay_id
        type: {extra: true, computed: true}
        pool_id: {wire: poolid, required: true}
        vm_id: {wire: vms, type: int, min: 100, clears: true}
        storage_id: {wire: storage, clears: true}
      replace: [pool_id, vm_id, storage_id]
    realm_ldap:
      <<: &access_realm
        path: /access/domains
        item: /access/domains/{realm}
        id: "{realm}"
        members: listed
        omitted: clears
      constants: {type: ldap}
      attributes:
        bind_password: {wire: password, secret: true}
        ca_path: capath
        cert_path: cert
        cert_key_path: certkey
        comment: {codec: trim}
        secure: {deprecated: Use mode instead.}
        ssl_version: sslversion
        sync_defaults_options: {wire: sync-defaults-options, codec: sorted}
        case_sensitive: case-sensitive
      required: [server1, base_dn]
      include: [server2, port, mode, bind_dn, filter, user_classes, sync_attributes, group_dn, group_filter, group_classes, group_name_attr]
      defaults: {user_attr: uid, secure: false, verify: false, default: false, case_sensitive: true}
    realm_openid:
      <<: *access_realm
      constants: {type: openid}
      attributes:
        audiences: {extra: true}
        comment: {codec: trim}
      required: [issuer_url, client_id]
      secret: [client_key]
      include: [username_claim, groups_claim, prompt, acr_values]
      inherit: [autocreate, groups_autocreate, groups_overwrite, query_userinfo, scopes, default]
    realm_sync:
      create: POST /access/domains/{realm}/sync
      update: POST /access/domains/{realm}/sync
      read: GET /access/domains/{realm}
      id: "{realm}"
      attributes:
        scope: &access_sync_option {unread: true, always: true}
        remove_vanished: *access_sync_option
        enable_new: *access_sync_option
        dry_run: *access_sync_option
        full: &access_old_sync_option {unread: true, always: true, deprecated: Use remove_vanished instead.}
        purge: *access_old_sync_option

    # Firewall. An overlay moves the cluster's paths to the node or guest that the scope names.
    cluster_firewall:
      prefix: proxmox_virtual_environment_
      item: /cluster/firewall/options
      create: PUT /cluster/firewall/options
      id: cluster-firewall
      import: ["{id}"]
      attributes:
        enabled: {wire: enable, type: bool, codec: "values:true=1,false=0", default: false}
        ebtables: {default: false, absent: "1"}
        input_policy: {wire: policy_in, default: DROP}
        output_policy: {wire: policy_out, default: ACCEPT}
        forward_policy: {wire: policy_forward, default: ACCEPT}
        log_ratelimit: {block: one, inherit: true}
        log_ratelimit.enabled: {wire: enable, default: true}
        log_ratelimit.burst: {default: 5}
        log_ratelimit.rate: {default: 1/second, pattern: '^[1-9][0-9]*/(second|minute|hour|day)$'}
    node_firewall:
      item: /nodes/{node_name}/firewall/options
      create: PUT /nodes/{node_name}/firewall/options
      id: "{node_name}"
      reset: true
      attributes:
        enabled: {wire: enable, default: true}
      defaults:
        log_level_in: nolog
        log_level_out: nolog
        log_level_forward: nolog
        smurf_log_level: nolog
        tcp_flags_log_level: nolog
        ndp: true
        nftables: false
        nosmurfs: true
        nf_conntrack_max: 262144
        nf_conntrack_tcp_timeout_established: 432000
    firewall_options:
      prefix: proxmox_virtual_environment_
      item: /nodes/{node_name}/qemu/{vm_id}/firewall/options
      create: PUT /nodes/{node_name}/qemu/{vm_id}/firewall/options
      import: ["vm/{node_name}/{vm_id}", "container/{node_name}/{container_id}"]
      overlay: firewall_options
      attributes:
        <<: &firewall_scope
          node_name: {local: true}
          vm_id: &firewall_guest {local: true, clears: true, replace: true, type: int, min: 100}
          container_id: *firewall_guest
        id: *access_overlay_id
        node_name: {local: true, required: true, in_place: true}
        enabled: {wire: enable, default: false}
        input_policy: {wire: policy_in, default: DROP}
        output_policy: {wire: policy_out, default: ACCEPT}
        dhcp: {absent: "1"}
        ndp: {absent: "1"}
        radv: {absent: "0"}
      ignore: [node, vmid]
      defaults: {dhcp: false, ndp: false, radv: true, ipfilter: false, macfilter: true, log_level_in: nolog, log_level_out: nolog}
    firewall_alias:
      prefix: proxmox_virtual_environment_
      path: /cluster/firewall/aliases
      item: /cluster/firewall/aliases/{name}
      id: "{name}"
      import: &firewall_named ["cluster/{name}", "vm/{node_name}/{vm_id}/{name}", "container/{node_name}/{container_id}/{name}"]
      overlay: firewall_alias
      members: listed
      attributes:
        <<: *firewall_scope
        name: {in_place: true}
        cidr: {required: true}
        comment: {<<: &firewall_comment {codec: trim, default: "", pattern: '^[^\r\n]*$'}, always: true}
    firewall_ipset:
      prefix: proxmox_virtual_environment_
      path: /cluster/firewall/ipset
      update: POST /cluster/firewall/ipset
      id: "{name}"
      import: *firewall_named
      overlay: firewall_ipset
      members: listed
      attributes:
        <<: *firewall_scope
        name: {required: true}
        comment: *firewall_comment
        cidr: {block: list, extra: true, key: name}
        cidr.name: {wire: cidr, required: true}
        cidr.comment: *firewall_comment
        cidr.nomatch: {type: bool, default: false}
    firewall_rules:
      prefix: proxmox_virtual_environment_
      import: ["node/{node_name}", "vm/{node_name}/{vm_id}", "container/{node_name}/{container_id}"]
      overlay: firewall_rules
      attributes:
        <<: [*firewall_scope, &firewall_rule {
          rule: {block: list, extra: true},
          rule.pos: {type: int, computed: true},
          rule.type: {enum: [in, out, forward], default: ""},
          rule.action: {enum: [ACCEPT, DROP, REJECT], default: ""},
          rule.security_group: {default: ""},
          rule.enabled: {wire: enable, type: bool, default: true},
          rule.comment: *firewall_comment,
          rule.source: {default: ""},
          rule.sport: {default: ""},
          rule.dest: {default: ""},
          rule.dport: {default: ""},
          rule.proto: {default: ""},
          rule.icmp_type: {wire: icmp-type, default: ""},
          rule.macro: {default: ""},
          rule.iface: {default: ""},
          rule.log: {enum: [emerg, alert, crit, err, warning, notice, info, debug, nolog], default: ""}}]
        id: *access_overlay_id
    cluster_firewall_security_group:
      prefix: proxmox_virtual_environment_
      path: /cluster/firewall/groups
      update: POST /cluster/firewall/groups
      id: "{name}"
      overlay: security_group
      members: listed
      attributes:
        <<: *firewall_rule
        name: {wire: group, required: true}
        comment: *firewall_comment
        node_name: {local: true}
        vm_id: {local: true, type: int}
        container_id: {local: true, type: int}

    # A node's interfaces. An update without an address would make that family manual.
    network_linux_bridge:
      <<: &node_interface
        path: /nodes/{node_name}/network
        item: /nodes/{node_name}/network/{name}
        id: "{node_name}:{name}"
        overlay: node_interface
        members: listed
        omitted: clears
      constants: {type: bridge}
      attributes:
        <<: &node_interface_attributes
          name: iface
          address: {wire: cidr, always: true}
          address6: {wire: cidr6, always: true}
          gateway:
          gateway6:
          mtu:
          autostart: {default: true, absent: "0"}
          comment: {wire: comments, codec: trim}
          timeout_reload: {local: true, type: int, default: 100, min: 5}
        ports: {wire: bridge_ports, codec: "list: ", unordered: true, default: []}
        vlan_aware: {wire: bridge_vlan_aware, codec: flag, absent: "0", inherit: true}
        vids: {wire: bridge_vids, inherit: true, volatile: true, pattern: '^\d+(-\d+)?( \d+(-\d+)?)*$'}
    network_linux_vlan:
      <<: *node_interface
      constants: {type: vlan}
      attributes:
        <<: *node_interface_attributes
        interface: {wire: vlan-raw-device, inherit: true}
        vlan: {wire: vlan-id, inherit: true}
    network_linux_bond:
      <<: *node_interface
      prefix: proxmox_
      constants: {type: bond}
      attributes:
        <<: *node_interface_attributes
        slaves: {codec: "list: ", unordered: true, required: true}
        bond_mode: {inherit: true, enum: [balance-rr, active-backup, balance-xor, broadcast, 802.3ad, balance-tlb, balance-alb]}
      include: [bond_primary, bond_xmit_hash_policy]

    # High availability
    hagroup:
      path: /cluster/ha/groups
      item: /cluster/ha/groups/{group}
      id: "{group}"
      members: listed
      attributes:
        nodes: {type: map(int), codec: "pairs::", required: true}
        no_failback: {wire: nofailback, default: false}
        restricted: {default: false}
        comment: &ha_comment {codec: trim, clears: true}
      lookup: []
    haresource:
      path: /cluster/ha/resources
      item: /cluster/ha/resources/{resource_id}
      id: "{resource_id}"
      attributes:
        resource_id: {wire: sid, pattern: '^(vm|ct):\d+$'}
        comment: *ha_comment
      clears: [group]
      defaults: {state: started, failback: true, max_relocate: 1, max_restart: 1}
      lookup: []
    harule:
      path: /cluster/ha/rules
      item: /cluster/ha/rules/{rule}
      id: "{rule}"
      attributes:
        type: {required: true, replace: true}
        resources: {type: set(string), required: true}
        nodes: {type: map(int), codec: "pairs::", clears: true}
        strict: &ha_flag {codec: flag, default: false}
        disable: *ha_flag
        comment: *ha_comment
      clears: [affinity]

  data_sources:
    user:
      like: user
      attributes:
        groups: {type: list(string), default: []}
        acl: &access_acl_report {object: set, extra: true}
    users:
      list: GET /access/users?full=1
      like: user
      overlay: none
      ignore: [acl]
      attributes:
        groups: {type: list(string), default: []}
      order: user_id
      columns:
        user_ids: user_id
        comments: comment
        emails: email
        enabled: enabled
        expiration_dates: expiration_date
        first_names: first_name
        last_names: last_name
        groups: groups
        keys: keys
    group:
      like: group
      attributes:
        acl: *access_acl_report
    groups: {like: group, overlay: none, ignore: [acl], order: group_id, columns: {group_ids: group_id, comments: comment}}
    role: {like: role}
    roles: {like: role, order: role_id, columns: {role_ids: role_id, privileges: privileges, special: special}}
    pool: {like: pool, required: [pool_id]}
    pools: {like: pool, order: pool_id, columns: {pool_ids: pool_id}}
    hagroups: {like: hagroup, columns: {group_ids: group}, sets: [group_ids]}
    haresources: {like: haresource, by: [type], columns: {resource_ids: resource_id}, sets: [resource_ids]}
