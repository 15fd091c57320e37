data "ovirt_clusters" "all" {}
