    haresources: {like: haresource, by: [type], columns: {resource_ids: resource_id}, sets: [resource_ids]}

