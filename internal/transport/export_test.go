package transport

// ProxyFrom lets a test see the choice of proxy without connecting anywhere.
var ProxyFrom = proxyFrom
