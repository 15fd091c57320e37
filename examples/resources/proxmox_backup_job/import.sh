# The id is the job's name.
tofu import proxmox_backup_job.nightly nightly
