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
