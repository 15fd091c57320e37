    pools: {like: pool, order: pool_id, columns: {pool_ids: pool_id}}
