package acctest

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// readAttempts is how often a read is compared before a difference counts. The
// engine may move on between two reads, as when a guest reports its address.
const readAttempts = 3

// ReadResource implements [tfprotov6.ProviderServer].
func (c *CrossCheck) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (resp *tfprotov6.ReadResourceResponse, err error) {
	summarize := func(r *tfprotov6.ReadResourceResponse) responseParts {
		return responseParts{value: r.NewState, private: r.Private, diagnostics: r.Diagnostics}
	}
	for range readAttempts {
		resp, err = crossCheck(ctx, c, req.TypeName, req, tfprotov6.ProviderServer.ReadResource, summarize)
		if err == nil || !c.On.Load() {
			break
		}
	}
	return resp, err
}
