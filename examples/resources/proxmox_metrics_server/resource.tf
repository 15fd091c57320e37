resource "proxmox_metrics_server" "influx" {
  name   = "influx"
  type   = "influxdb"
  server = "metrics.example.com"
  port   = 8086

  influx_db_proto         = "https"
  influx_organization     = "ops"
  influx_bucket           = "pve"
  influx_token_wo         = "change-me"
  influx_token_wo_version = 1
}
