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
