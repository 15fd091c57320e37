package keycheck

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

const module = "github.com/virtform/virtform/"

// keyKind tells what a key must be the name of.
type keyKind string

const (
	member    keyKind = "member"
	attribute keyKind = "attribute"
)

// kindsByType holds the two maps whose keys are checked.
var kindsByType = map[string]keyKind{
	module + "internal/transport/wire.Object": member,
	module + "internal/attr/tfvalue.Object":   attribute,
}

// key is a constant that the code uses as a key.
type key struct {
	kind     keyKind
	text     string
	pkg      string
	position token.Position
}

// finder finds keys. It follows them into functions that use a parameter as a key.
type finder struct {
	parameters map[types.Object]keyKind
	keys       []key
}

func findKeys(loaded []*packages.Package) []key {
	f := &finder{parameters: map[types.Object]keyKind{}}
	for known := -1; known < len(f.parameters); {
		known, f.keys = len(f.parameters), nil
		for _, pkg := range loaded {
			for _, file := range pkg.Syntax {
				for node := range ast.Preorder(file) {
					f.visit(pkg, node)
				}
			}
		}
	}
	return f.keys
}

func kindOf(t types.Type) keyKind {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return kindsByType[named.Obj().Pkg().Path()+"."+named.Obj().Name()]
	}
	return ""
}

func (f *finder) visit(pkg *packages.Package, node ast.Node) {
	info := pkg.TypesInfo
	switch node := node.(type) {
	case *ast.IndexExpr:
		f.add(pkg, kindOf(info.TypeOf(node.X)), node.Index)
	case *ast.CompositeLit:
		for _, element := range node.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				f.add(pkg, kindOf(info.TypeOf(node)), pair.Key)
			}
		}
	case *ast.CallExpr:
		switch callee := typeutil.Callee(info, node).(type) {
		case *types.Builtin:
			if callee.Name() == "delete" {
				f.add(pkg, kindOf(info.TypeOf(node.Args[0])), node.Args[1])
			}
		case *types.Func:
			signature := callee.Signature()
			for i, argument := range node.Args[:min(len(node.Args), signature.Params().Len())] {
				parameter := signature.Params().At(i)
				kind := f.parameters[parameter]
				if kind == "" && signature.Recv() != nil && parameter.Name() == "path" {
					kind = kindOf(signature.Recv().Type())
				}
				f.add(pkg, kind, argument)
			}
		}
	}
}

func (f *finder) add(pkg *packages.Package, kind keyKind, expression ast.Expr) {
	if kind == "" {
		return
	}
	if value := pkg.TypesInfo.Types[expression].Value; value != nil && value.Kind() == constant.String {
		name := strings.TrimPrefix(pkg.PkgPath, module+"internal/")
		f.keys = append(f.keys, key{kind, constant.StringVal(value), name, pkg.Fset.Position(expression.Pos())})
	} else if name, ok := expression.(*ast.Ident); ok {
		variable, ok := pkg.TypesInfo.Uses[name].(*types.Var)
		if ok && variable.Kind() == types.ParamVar && f.parameters[variable] == "" {
			f.parameters[variable] = kind
		}
	}
}
