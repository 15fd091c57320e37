    hosts: {like: hosts, ignore: [entry]}

