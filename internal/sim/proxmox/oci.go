package proxmox

import (
	"cmp"
	"path"
)

const placeholderArchiveSize = 4 * mib

func init() {
	register(routes{"POST /nodes/{node}/storage/{storage}/oci-registry-pull": onStorage(pullImage)})
}

// pullImage contacts no registry. It stores a placeholder archive for any reference.
func pullImage(r *request, s *storage) (any, error) {
	if s.root() != "" && !s.allowsContent("vztmpl") {
		return nil, failf("storage '%s' is not configured for content-type 'vztmpl'", s.id)
	}
	r.params["content"] = "vztmpl"
	r.params["filename"] = cmp.Or(r.params["filename"], r.params["reference"]) + ".tar"
	ref, err := r.newFileRef(s)
	if err != nil {
		return nil, err
	}
	if ref.find() != nil {
		return nil, failf("refusing to override existing file '%s'", path.Base(ref.name))
	}
	return r.forkTask("ociregistrypull", path.Base(ref.name), func(*task) error {
		ref.write(&blob{length: placeholderArchiveSize, mode: 0o644, placeholder: true})
		return nil
	}), nil
}
