package proxmox

const metricServersPath = "/cluster/metrics/server"

// Metric servers are validated and stored. Unlike the engine, the simulator does not try to connect to them.
func init() {
	servers := &sectionConfig{
		path: metricServersPath, idParam: "id",
		missing: "no such server '{}'", duplicate: "Metric server '{}' already exists",
		types: map[string]string{
			"graphite": "server! port mtu proto timeout path disable",
			"influxdb": `server! port! mtu disable organization bucket token influxdbproto timeout max-body-size
				api-path-prefix verify-certificate`,
			"opentelemetry": `server! port disable otel-protocol otel-path otel-timeout otel-headers otel-verify-ssl
				otel-max-body-size otel-resource-attributes otel-compression`,
		},
	}
	const item = metricServersPath + "/{id}"
	register(routes{
		"GET " + metricServersPath: listMetricServers,
		"GET " + item:              readMetricServer,
		"POST " + item:             servers.writeHandler("create", servers.create),
		"PUT " + item:              servers.writeHandler("update", servers.update),
		"DELETE " + item:           servers.writeHandler("delete", servers.delete),
	})
}

func listMetricServers(r *request) (any, error) {
	servers, rows := r.sectionsAt(metricServersPath), []object{}
	for _, id := range sortedKeys(servers) {
		server := servers[id]
		rows = append(rows, object{
			"id": id, "type": server["type"], "server": server["server"],
			"port": server.number("port"), "disable": server.number("disable"),
		})
	}
	return rows, nil
}

// readMetricServer returns a server's settings, without its id or a digest.
func readMetricServer(r *request) (any, error) {
	server := r.sectionsAt(metricServersPath)[r.params["id"]]
	if server == nil {
		return nil, failf("status server entry '%s' does not exist", r.params["id"])
	}
	return server.without("token").typed(r.api.Operation("POST " + metricServersPath + "/{id}").Params), nil
}
