# By name, or by id. The next apply writes nothing if the configuration describes the VM.
tofu import ovirt_vm.web web
tofu import ovirt_vm.web 5f0c1e0a-8d3b-4c56-9a77-2b1d6e4f9c10

# With /whole, state also takes its disks, NICs and cloud-init settings as declared, so a
# configuration that lists them all plans no update. Destroy then deletes the data disks too.
tofu import ovirt_vm.web 5f0c1e0a-8d3b-4c56-9a77-2b1d6e4f9c10/whole
