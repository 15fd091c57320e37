    apt_standard_repository: {like: apt_standard_repository, overlay: apt_standard_repository_status, required: [handle]}

