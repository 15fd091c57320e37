    hagroups: {like: hagroup, columns: {group_ids: group}, sets: [group_ids]}
