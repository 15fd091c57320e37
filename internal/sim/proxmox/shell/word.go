package shell

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var variable = regexp.MustCompile(`^\$(?:(\w+|@)|\{(\w+)(?::-([^}]*))?\})`)

// word is one word of a script, before its variables and commands are expanded.
type word []piece

// piece is literal text, a variable with literal as its default, or a $(...).
type piece struct {
	literal, variable string
	command           statement
	quoted            bool
}

func (p *parser) word() word {
	var w word
	for p.rest != "" && !strings.ContainsRune(" \t\n;|&()<>", rune(p.rest[0])) {
		switch p.rest[0] {
		case '\'':
			text, rest, closed := strings.Cut(p.rest[1:], "'")
			p.rest = rest
			if !closed {
				p.fail()
			}
			w = append(w, piece{literal: text, quoted: true})
		case '"':
			w = append(w, p.doubleQuoted()...)
		default:
			w = append(w, p.piece(false))
		}
	}
	return w
}

func (p *parser) doubleQuoted() word {
	p.rest = p.rest[1:]
	var w word
	for p.rest != "" && p.rest[0] != '"' {
		w = append(w, p.piece(true))
	}
	p.expect(`"`)
	if len(w) == 0 {
		return word{{quoted: true}}
	}
	return w
}

func (p *parser) piece(quoted bool) piece {
	if groups := p.match(variable); groups != nil {
		return piece{variable: groups[1] + groups[2], literal: groups[3], quoted: quoted}
	}
	if rest, substitutes := strings.CutPrefix(p.rest, "$("); substitutes {
		p.rest = rest
		command := p.list()
		p.expect(")")
		return piece{command: command, quoted: quoted}
	}
	if p.rest[0] == '\\' && len(p.rest) > 1 && (!quoted || strings.ContainsRune("$\"\\`", rune(p.rest[1]))) {
		p.rest = p.rest[1:]
	}
	character := p.rest[:1]
	p.rest = p.rest[1:]
	return piece{literal: character, quoted: true}
}

func (p piece) expand(s *state, streams Streams) string {
	switch {
	case p.command != nil:
		var output bytes.Buffer
		s.substitutionStatus = p.command(s.child(), Streams{In: streams.In, Out: &output, Err: streams.Err})
		return strings.TrimRight(output.String(), "\n")
	case p.variable == "@":
		return strings.Join(s.args, " ")
	case p.variable != "":
		if position, err := strconv.Atoi(p.variable); err == nil && position >= 1 && position <= len(s.args) {
			return s.args[position-1]
		}
		return cmp.Or(s.variables[p.variable], p.literal)
	}
	return p.literal
}

// text expands the word without splitting it, as in an assignment.
func (w word) text(s *state, streams Streams) string {
	var text strings.Builder
	for _, p := range w {
		text.WriteString(p.expand(s, streams))
	}
	return text.String()
}

// fields expands the word into arguments. Only what was not quoted is split at blanks.
func (w word) fields(s *state, streams Streams) []string {
	if len(w) == 1 && w[0].variable == "@" {
		return s.args
	}
	const gap = "\x00"
	var text strings.Builder
	for _, p := range w {
		expanded := p.expand(s, streams)
		if !p.quoted {
			expanded = strings.Join(strings.Fields(expanded), gap)
		}
		text.WriteString(expanded)
	}
	if text.Len() == 0 && !slices.ContainsFunc(w, func(p piece) bool { return p.quoted }) {
		return nil
	}
	return strings.Split(text.String(), gap)
}
