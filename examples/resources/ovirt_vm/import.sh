# Import a VM by its name or its id. The next apply writes nothing if the configuration describes the VM.
tofu import ovirt_vm.web web
tofu import ovirt_vm.web 5f0c1e0a-8d3b-4c56-9a77-2b1d6e4f9c10

# With /whole, the import also records the disks, NICs and cloud-init settings as managed. A
# configuration that lists them all then plans no update, and a destroy deletes the data disks too.
tofu import ovirt_vm.web 5f0c1e0a-8d3b-4c56-9a77-2b1d6e4f9c10/whole
