data "proxmox_metrics_server" "influx" {
  name = "influx"
}

output "metrics_host" {
  value = data.proxmox_metrics_server.influx.server
}
