  resources:
