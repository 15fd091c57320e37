    pool: {like: pool, required: [pool_id]}
