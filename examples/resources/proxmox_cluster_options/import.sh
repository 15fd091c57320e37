# The id is always "cluster".
tofu import proxmox_cluster_options.cluster cluster
