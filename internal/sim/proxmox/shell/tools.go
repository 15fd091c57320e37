package shell

import (
	"flag"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// textTools are the commands that need nothing of the host.
var textTools = map[string]Command{
	"true":  func(Call) error { return nil },
	"false": func(Call) error { return errFalse },
	"echo":  func(c Call) error { return c.Println(strings.Join(c.Args, " ")) },
	"id":    userID,
	"[":     test,
	"grep":  grep,
	"cut":   cut,
	"wc":    countLines,
}

// Println writes a line to standard output.
func (c Call) Println(line string) error {
	_, err := fmt.Fprintln(c.Out, line)
	return err
}

// Unsupported returns the error for a command that is called with arguments that the simulator does not implement.
func (c Call) Unsupported(name string) error {
	return fmt.Errorf("%s %s: not implemented by the simulator", name, strings.Join(c.Args, " "))
}

func (c Call) lines() ([]string, error) {
	text, err := io.ReadAll(c.In)
	var lines []string
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines, err
}

func userID(c Call) error {
	switch {
	case !slices.Equal(c.Args, []string{"-u"}):
		return c.Unsupported("id")
	case c.Root:
		return c.Println("0")
	}
	return c.Println("1000")
}

func test(c Call) error {
	var isTrue bool
	switch args := c.Args; {
	case len(args) == 3 && (args[0] == "-z" || args[0] == "-n"):
		isTrue = (args[1] == "") == (args[0] == "-z")
	case len(args) == 4 && (args[1] == "=" || args[1] == "!="):
		isTrue = (args[0] == args[2]) == (args[1] == "=")
	case len(args) == 4 && args[1] == "-gt":
		left, leftErr := strconv.Atoi(args[0])
		right, rightErr := strconv.Atoi(args[2])
		isTrue = leftErr == nil && rightErr == nil && left > right
	default:
		return c.Unsupported("[")
	}
	if !isTrue {
		return errFalse
	}
	return nil
}

func grep(c Call) error {
	if len(c.Args) != 1 {
		return c.Unsupported("grep")
	}
	pattern, err := regexp.Compile(c.Args[0])
	if err != nil {
		return err
	}
	lines, err := c.lines()
	if err != nil {
		return err
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return !pattern.MatchString(line) })
	if len(lines) == 0 {
		return errFalse
	}
	return c.Println(strings.Join(lines, "\n"))
}

func cut(c Call) error {
	flags := flag.NewFlagSet("cut", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	delimiter, field := flags.String("d", "\t", ""), flags.Int("f", 0, "")
	if flags.Parse(c.Args) != nil || *field < 1 {
		return c.Unsupported("cut")
	}
	lines, err := c.lines()
	for i := 0; err == nil && i < len(lines); i++ {
		switch fields := strings.Split(lines[i], *delimiter); {
		case len(fields) == 1:
			err = c.Println(lines[i])
		case *field > len(fields):
			err = c.Println("")
		default:
			err = c.Println(fields[*field-1])
		}
	}
	return err
}

func countLines(c Call) error {
	if !slices.Equal(c.Args, []string{"-l"}) {
		return c.Unsupported("wc")
	}
	lines, err := c.lines()
	if err != nil {
		return err
	}
	return c.Println(strconv.Itoa(len(lines)))
}
