# The id is the entry's name.
tofu import proxmox_metrics_server.influx influx
