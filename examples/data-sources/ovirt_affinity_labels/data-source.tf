data "ovirt_affinity_labels" "all" {}
