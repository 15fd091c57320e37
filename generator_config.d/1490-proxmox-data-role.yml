    role: {like: role}
