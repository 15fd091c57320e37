    roles: {like: role, order: role_id, columns: {role_ids: role_id, privileges: privileges, special: special}}
