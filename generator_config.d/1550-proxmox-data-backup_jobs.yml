    backup_jobs: {like: backup_job, items: jobs, order: id}
