package acceptance

func init() {
	const template = "ovirt_template.test"
	latestVersion := request{operation: getTemplate, args: []string{"${" + template + ":latest_version_id}"}}
	ovirtScenarios = append(ovirtScenarios, scenario{
		name:      "image",
		variables: variables{"moved_disk": false, "verified": false},
		steps: []step{{
			name: "make a template from an image",
			add: ovirtInventory + `
resource "ovirt_template" "test" {
  name       = var.name
  cluster_id = data.ovirt_cluster.test.id
  image = {
    file              = var.image_path
    checksum          = var.verified ? filesha256(var.image_path) : null
    storage_domain_id = data.ovirt_storage_domain.test.id
  }
}`,
			engine: []expectation{call(getTemplate, template).has(fields{"status": "ok", "comment": "virtform-image-.*"})},
		}, {
			name:   "add a version",
			set:    variables{"verified": true},
			engine: []expectation{latestVersion.has(fields{"status": "ok", "version.version_number": "2"})},
		}, {
			name:  "import an OVA",
			needs: []requirement{administrator, setting("HOST"), setting("OVA_PATH")},
			add: `
data "ovirt_host" "test" { name = var.host }
resource "ovirt_template" "ova" {
  name = "${var.name}-ova"
  ova = {
    path              = var.ova_path
    host_id           = data.ovirt_host.test.id
    storage_domain_id = data.ovirt_storage_domain.test.id
  }
}`,
			engine: []expectation{call(getTemplate, "ovirt_template.ova").has(fields{"status": "ok"})},
		}},
	})
	proxmoxScenarios = append(proxmoxScenarios, scenario{
		name:  "image",
		needs: []requirement{fileContent("import")},
		steps: []step{{
			name: "store an .img under its format",
			add: `
resource "proxmox_virtual_environment_file" "test" {
  node_name    = var.node
  datastore_id = var.file_datastore
  content_type = "import"
  overwrite    = false
  source_file {
    path      = var.image_path
    file_name = "${var.name}.img"
  }
}`,
			engine: []expectation{volumesOf("file_datastore").has(fields{"data": "${name}.img.${image_format}"})},
		}, {
			name:  "make a VM from an OVA",
			needs: []requirement{setting("OVA_URL")},
			add: `
resource "proxmox_download_file" "ova" {
  node_name    = var.node
  datastore_id = var.file_datastore
  content_type = "import"
  file_name    = "${var.name}.ova"
  url          = var.ova_url
}
data "proxmox_import_metadata" "test" {
  node_name = var.node
  file_id   = proxmox_download_file.ova.id
}
resource "proxmox_virtual_environment_vm" "test" {
  node_name = var.node
  name      = var.name
  on_boot   = false
  started   = false
  disk {
    interface    = "scsi0"
    datastore_id = var.datastore
    import_from  = data.proxmox_import_metadata.test.disks[0].import_from
  }
}`,
			engine: []expectation{vmConfig(pveVM).has(fields{"scsi0": "${datastore}:.*"})},
			state:  map[string]string{"data.proxmox_import_metadata.test:disks.0.import_from": `.*\.ova/.+`},
		}},
	})
}
