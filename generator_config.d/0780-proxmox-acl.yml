    acl:
      list: GET /access/acl
      create: &access_grant PUT /access/acl?path={path}&roles={role_id}&users={user_id}&groups={group_id}&tokens={token_id}
      update: *access_grant
      delete: PUT /access/acl?delete=1&path={path}&roles={role_id}&users={user_id}&groups={group_id}&tokens={token_id}
      import: [none]
      overlay: acl
      members: fixed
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
