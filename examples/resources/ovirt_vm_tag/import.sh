# <tag id>_<VM id>, with an id or a name in each place
tofu import ovirt_vm_tag.web 3f1c2a9e-5b7d-4c11-9a60-2d8e4b7f0c15_8a6d0e52-1c3f-47b9-b2e4-6f90a1d3c7e8
