apt_repository: {backing: source}
apt_standard_repository: {backing: source, differences: [A repository that was removed from the node's files is added again.]}
data.version: {backing: recorded}
data.node: {backing: source, differences: ["`cpu_utilization` is not rounded."]}
data.nodes: {backing: recorded, differences: [The lists are in the order of the nodes' names., "`cpu_utilization` is not rounded."]}
data.datastores: {backing: recorded, differences: [The list is in the order of the storages' ids.]}
data.vms: {backing: recorded, differences: ["`id` is constant, not random."]}
