package serve

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// InvokeAction keeps the call open until the action has ended. After Ctrl-C, the plugin library ends the call at
// its next event, and core would then stop the provider while the action is starting a guest again.
func (s *server) InvokeAction(
	ctx context.Context, req *tfprotov6.InvokeActionRequest,
) (*tfprotov6.InvokeActionServerStream, error) {
	stream, err := s.ActionServer.InvokeAction(ctx, req)
	if err != nil {
		return nil, err
	}
	return &tfprotov6.InvokeActionServerStream{Events: func(push func(tfprotov6.InvokeActionEvent) bool) {
		listening := true
		for event := range stream.Events {
			listening = listening && push(event)
		}
	}}, nil
}
