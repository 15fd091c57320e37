container:
  backing: source
  differences:
    - Only another `vm_id`, `clone` source or `template_file_id` replaces a container, and that fails the plan if a mount point's data would be lost.
    - Mount points are added, grown and moved in place. Removing one detaches it, unless it has `delete_on_remove`.
    - A mount point keeps its slot by `path`, and a network interface by `name`, not by position.
    - A smaller size, and an edit of `unprivileged` or `user_account`, fail the plan instead of replacing the container.
    - A change that needs a restart is announced in the plan, and `restart = "never"` leaves it pending.
    - A container that moved is found by its id, and `migrate = true` moves it. `pool_id` and `template` change in place.
    - "`disk.replicate = false` is written to the engine. Omitted, the volume is replicated, as it is with bpg."
    - An omitted `hostname`, `entrypoint` or `environment_variables` is left as the engine or the image set it.
    - A refresh asks for addresses once. Apply waits for one as long as `wait_for_ip.timeout` says.
    - What needs root@pam or SSH fails the plan without it. An `idmap` that was added by hand is left alone where none is declared.
data.container: {backing: source, differences: [A container that moved to another node is found.]}
data.containers: {backing: source, differences: ["`id` is constant, not random."]}
