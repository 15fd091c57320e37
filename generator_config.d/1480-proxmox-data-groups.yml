    groups: {like: group, overlay: none, ignore: [acl], order: group_id, columns: {group_ids: group_id, comments: comment}}
