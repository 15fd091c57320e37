// Package shell interprets the little of bash that clients send to a node over SSH: quotes,
// variables, $(...), pipes, && and ||, if, functions and output redirection.
//
// It never starts a process or touches a file. A command is a Go function, and files are
// whatever the Host makes of them.
package shell

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

// These exit statuses are the same as bash's.
const (
	statusFailed   = 1
	statusSyntax   = 2
	statusNotFound = 127
)

// maxDepth stops a function that calls itself.
const maxDepth = 50

// errFalse fails a command without a message.
var errFalse = errors.New("false")

// Streams are a command's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Call is one run of a command.
type Call struct {
	Streams
	// Args holds the arguments, without the command's name.
	Args []string
	// Root is set for the user root, and under sudo.
	Root bool
}

// Command implements a program. If it returns an error, the shell prints that to standard error and sets status 1.
type Command func(call Call) error

// Host is the machine that a script runs on. A redirection to a file runs its "tee".
type Host struct {
	// Commands holds the programs by name, without their directories.
	Commands map[string]Command
	// MaySudo reports whether a user other than root may run this command under sudo. Nil allows all.
	MaySudo func(words []string) bool
}

// Run interprets a script and returns its exit status.
func (h Host) Run(script string, root bool, streams Streams) int {
	shell := &state{host: h, root: root, variables: map[string]string{}, functions: map[string]statement{}}
	return shell.run(script, streams)
}

// state is one running shell.
type state struct {
	host      Host
	root      bool
	variables map[string]string
	functions map[string]statement
	args      []string
	depth     int
	// stopOnError is true after set -e. substituted is the exit status of the last $(...).
	stopOnError        bool
	substitutionStatus int
}

// statement is a parsed piece of a script. Running it returns an exit status.
type statement func(s *state, streams Streams) int

func (s *state) run(script string, streams Streams) int {
	program, err := parse(script)
	if err != nil {
		return printError(streams, statusSyntax, "bash: "+err.Error())
	}
	return program(s, streams)
}

func printError(streams Streams, status int, message string) int {
	_, _ = fmt.Fprintln(streams.Err, message) // The write fails only if the client has disconnected.
	return status
}

// child returns a subshell, whose changes do not affect its parent.
func (s *state) child() *state {
	child := *s
	child.variables, child.functions = maps.Clone(s.variables), maps.Clone(s.functions)
	child.depth++
	return &child
}

func (s *state) execute(words []string, streams Streams) int {
	name, args := path.Base(words[0]), words[1:]
	if s.depth > maxDepth {
		return printError(streams, statusFailed, "bash: maximum nesting level exceeded")
	}
	if function := s.functions[name]; function != nil {
		defer func(outer []string) { s.args, s.depth = outer, s.depth-1 }(s.args)
		s.args = args
		s.depth++
		return function(s, streams)
	}
	if status, isBuiltIn := s.builtIn(name, args, streams); isBuiltIn {
		return status
	}
	command := s.host.Commands[name]
	if command == nil {
		command = textTools[name]
	}
	if command == nil {
		return printError(streams, statusNotFound, "bash: "+words[0]+": command not found")
	}
	switch err := command(Call{Streams: streams, Args: args, Root: s.root}); {
	case errors.Is(err, errFalse):
		return statusFailed
	case err != nil:
		return printError(streams, statusFailed, err.Error())
	}
	return 0
}

// builtIn runs the commands that act on the shell itself.
func (s *state) builtIn(name string, args []string, streams Streams) (status int, known bool) {
	switch {
	case name == "set":
		enablesStop := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-e") })
		s.stopOnError = s.stopOnError || enablesStop
	case name == "export":
		for _, assignment := range args {
			if variable, value, assigns := strings.Cut(assignment, "="); assigns {
				s.variables[variable] = value
			}
		}
	case name == "sudo" && len(args) > 1 && args[0] == "-n":
		return s.builtIn(name, args[1:], streams)
	case name == "sudo" && len(args) > 0 && !s.root && s.host.MaySudo != nil && !s.host.MaySudo(args):
		return printError(streams, statusFailed, "sudo: a password is required"), true
	case name == "sudo" && len(args) > 0:
		elevated := s.child()
		elevated.root = true
		return elevated.execute(args, streams), true
	case (name == "bash" || name == "sh") && len(args) == 2 && args[0] == "-c":
		return s.child().run(args[1], streams), true
	default:
		return 0, false
	}
	return 0, true
}

func sequence(steps []statement) statement {
	return func(s *state, streams Streams) (status int) {
		for _, step := range steps {
			status = step(s, streams)
			if status != 0 && s.stopOnError {
				break
			}
		}
		return status
	}
}

// runCondition runs a condition, whose failure does not end a script under set -e.
func (s *state) runCondition(condition statement, streams Streams) int {
	defer func(outer bool) { s.stopOnError = outer }(s.stopOnError)
	s.stopOnError = false
	return condition(s, streams)
}

// chain is "first && second" when onSuccess is set, else "first || second".
func chain(first statement, onSuccess bool, second statement) statement {
	return func(s *state, streams Streams) int {
		if status := s.runCondition(first, streams); (status == 0) != onSuccess {
			return status
		}
		return second(s, streams)
	}
}

func branch(condition, then, otherwise statement) statement {
	return func(s *state, streams Streams) int {
		if s.runCondition(condition, streams) == 0 {
			return then(s, streams)
		}
		return otherwise(s, streams)
	}
}

func pipe(first, second statement) statement {
	return func(s *state, streams Streams) int {
		var passed bytes.Buffer
		first(s.child(), Streams{In: streams.In, Out: &passed, Err: streams.Err})
		return second(s.child(), Streams{In: &passed, Out: streams.Out, Err: streams.Err})
	}
}

// redirect sends output, or with errorsOnly the errors, to a file or to "&1" or "&2".
func redirect(inner statement, errorsOnly, appends bool, target word) statement {
	return func(s *state, streams Streams) int {
		var written bytes.Buffer
		file := target.text(s, streams)
		redirected := streams
		devices := map[string]io.Writer{"/dev/null": io.Discard, "&1": streams.Out, "&2": streams.Err}
		sink, isDevice := devices[file]
		if !isDevice {
			sink = &written
		}
		if errorsOnly {
			redirected.Err = sink
		} else {
			redirected.Out = sink
		}
		status := inner(s, redirected)
		if isDevice {
			return status
		}
		tee := []string{"tee", file}
		if appends {
			tee = []string{"tee", "-a", file}
		}
		return max(status, s.execute(tee, Streams{In: &written, Out: io.Discard, Err: streams.Err}))
	}
}

// simple runs a command after its assignments. Without a command, its status is that of the last $(...).
func simple(assignments []assignment, words []word) statement {
	return func(s *state, streams Streams) int {
		s.substitutionStatus = 0
		for _, a := range assignments {
			s.variables[a.name] = a.value.text(s, streams)
		}
		var fields []string
		for _, w := range words {
			fields = append(fields, w.fields(s, streams)...)
		}
		if len(fields) == 0 {
			return s.substitutionStatus
		}
		return s.execute(fields, streams)
	}
}
