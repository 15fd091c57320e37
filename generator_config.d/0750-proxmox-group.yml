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
