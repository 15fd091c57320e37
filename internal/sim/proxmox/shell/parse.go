package shell

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	functionHead   = regexp.MustCompile(`^(\w+) *\(\)\s*\{`)
	assignmentHead = regexp.MustCompile(`^([A-Za-z_]\w*)=`)
	redirection    = regexp.MustCompile(`^([12]?)(>>?) *(&[12])?`)
	keyword        = regexp.MustCompile(`^(if|then|elif|else|fi|\})(?:[\s;)]|$)`)
)

type assignment struct {
	name  string
	value word
}

// parser reads a script from the front. After its first error it reads nothing more.
type parser struct {
	rest string
	err  error
}

func parse(script string) (statement, error) {
	p := &parser{rest: script}
	program := p.list()
	if p.rest != "" {
		p.fail()
	}
	return program, p.err
}

func (p *parser) fail() {
	if p.err == nil && p.rest == "" {
		p.err = errors.New("syntax error: unexpected end of file")
	} else if p.err == nil {
		p.err = fmt.Errorf("syntax error near %.20q", p.rest)
	}
	p.rest = ""
}

// take consumes the text if it comes next, after any blanks.
func (p *parser) take(text string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t"), text)
	return found
}

func (p *parser) expect(text string) {
	if !p.take(text) {
		p.fail()
	}
}

// match consumes what the expression matches here, and returns its groups, or nil.
func (p *parser) match(expression *regexp.Regexp) []string {
	groups := expression.FindStringSubmatch(p.rest)
	if groups != nil {
		p.rest = p.rest[len(groups[0]):]
	}
	return groups
}

func (p *parser) nextKeyword() string {
	if groups := keyword.FindStringSubmatch(p.rest); groups != nil {
		return groups[1]
	}
	return ""
}

// list reads statements up to whatever closes the enclosing construct.
func (p *parser) list() statement {
	var steps []statement
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\n;")
		if next := p.nextKeyword(); p.rest == "" || p.rest[0] == ')' || (next != "" && next != "if") {
			return sequence(steps)
		}
		steps = append(steps, p.andOr())
	}
}

func (p *parser) andOr() statement {
	result := p.pipeline()
	for {
		switch {
		case p.take("&&"):
			result = chain(result, true, p.pipeline())
		case p.take("||"):
			result = chain(result, false, p.pipeline())
		default:
			return result
		}
	}
}

func (p *parser) pipeline() statement {
	result := p.command()
	for p.take("") && !strings.HasPrefix(p.rest, "||") && p.take("|") {
		result = pipe(result, p.command())
	}
	return result
}

func (p *parser) command() statement {
	p.rest = strings.TrimLeft(p.rest, " \t\n")
	if p.nextKeyword() == "if" {
		p.expect("if")
		return p.conditional()
	}
	if head := p.match(functionHead); head != nil {
		body := p.list()
		p.expect("}")
		return func(s *state, _ Streams) int {
			s.functions[head[1]] = body
			return 0
		}
	}
	return p.simple()
}

// conditional reads from after an if or an elif to after the fi.
func (p *parser) conditional() statement {
	condition := p.list()
	p.expect("then")
	then, otherwise := p.list(), sequence(nil)
	if p.take("elif") {
		return branch(condition, then, p.conditional())
	}
	if p.take("else") {
		otherwise = p.list()
	}
	p.expect("fi")
	return branch(condition, then, otherwise)
}

func (p *parser) simple() statement {
	var assignments []assignment
	var words []word
	var redirections []func(statement) statement
	for p.take("") && p.rest != "" && !strings.ContainsRune(";\n|&()<", rune(p.rest[0])) {
		if groups := p.match(redirection); groups != nil {
			redirections = append(redirections, p.redirection(groups))
		} else if len(words) == 0 && assignmentHead.MatchString(p.rest) {
			assignments = append(assignments, assignment{p.match(assignmentHead)[1], p.word()})
		} else {
			words = append(words, p.word())
		}
	}
	if len(assignments)+len(words) == 0 {
		p.fail()
	}
	result := simple(assignments, words)
	// The first redirection is outermost, so that a later 2>&1 follows it.
	for _, wrap := range slices.Backward(redirections) {
		result = wrap(result)
	}
	return result
}

func (p *parser) redirection(groups []string) func(statement) statement {
	target := word{{literal: groups[3]}}
	if groups[3] == "" {
		target = p.word()
	}
	return func(inner statement) statement { return redirect(inner, groups[1] == "2", groups[2] == ">>", target) }
}
