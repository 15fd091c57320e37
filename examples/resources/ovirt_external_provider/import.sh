# <type>/<provider id>, or its name instead of the id
tofu import ovirt_external_provider.images os_image/3f1c2a9e-5b7d-4c11-9a60-2d8e4b7f0c15
