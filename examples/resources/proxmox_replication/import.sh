# The id is the guest's id and the job's number.
tofu import proxmox_replication.db 210-0
