package adopt

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/virtform/virtform/internal/cli/tfaddress"
)

// addressIn returns the address that an argument names, as state spells it, or "". A key that is no literal
// becomes 0.
func addressIn(attribute *hcl.Attribute) string {
	if attribute == nil {
		return ""
	}
	expression, key := attribute.Expr, ""
	if index, ok := expression.(*hclsyntax.IndexExpr); ok {
		expression, key = index.Collection, "[0]"
	}
	traversal, diags := hcl.AbsTraversalForExpr(expression)
	if diags.HasErrors() {
		return ""
	}
	return string(hclwrite.TokensForTraversal(traversal).Bytes()) + key
}

// covers reports whether an address is within one of a list.
func covers(outers []string, address string) bool {
	return slices.ContainsFunc(outers, func(outer string) bool { return tfaddress.IsWithin(address, outer) })
}

// afterMoves returns the address that an instance in state has once the moved blocks are applied.
func afterMoves(moves []move, address string) string {
	for range moves {
		i := slices.IndexFunc(moves, func(m move) bool {
			// A move from x to x[0] does not apply to x[0] itself.
			return tfaddress.IsWithin(address, m.from) && !tfaddress.IsWithin(address, m.to)
		})
		if i < 0 {
			break
		}
		address = moves[i].to + strings.TrimPrefix(address, moves[i].from)
	}
	return address
}
