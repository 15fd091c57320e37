package attr

import "github.com/virtform/virtform/internal/attr/tfvalue"

// WithSecrets returns the planned values with each secret taken from its write-only attribute, if it must be
// sent. That is the case when the object is new (prior is nil), when the write-only attribute replaces the
// plain one, and when its version changes. Send the result to the engine, but never store it in state.
func (fs Fields) WithSecrets(planned, config, prior tfvalue.Object) tfvalue.Object {
	values := make(tfvalue.Object, len(fs))
	for _, f := range fs {
		name := f.Name
		values[name] = planned[name]
		switch {
		case f.Secret && config.Known(name+"_wo") && mustSendSecret(name, planned, prior):
			values[name] = config[name+"_wo"]
		case f.single() && !f.Omitted(planned[name]) && tfvalue.Known(planned[name]):
			values[name] = f.Value(f.Fields.WithSecrets(planned.Object(name), config.Object(name), prior.Object(name)))
		}
	}
	return values
}

func mustSendSecret(name string, planned, prior tfvalue.Object) bool {
	version := name + "_wo_version"
	return prior == nil || prior.Known(name) || !tfvalue.Equal(planned[version], prior[version])
}
