data "ovirt_bookmarks" "all" {}
