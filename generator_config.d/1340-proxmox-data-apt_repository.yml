    apt_repository: {like: apt_repository, required: [file_path, index]}
