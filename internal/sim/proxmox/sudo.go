package proxmox

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// sudoers holds the commands that users other than root may run under sudo.
type sudoers struct {
	limited bool
	allowed []*regexp.Regexp
}

// LimitSudo lets users other than root run only these commands under sudo; at first they may run all.
// Each is written as in a sudoers file: "/usr/sbin/qm" takes any arguments, and "/usr/bin/tee /var/lib/vz/*"
// only those that match. The program's directory is not compared.
func (s *Simulator) LimitSudo(commands ...string) {
	defer s.cluster.lock()()
	rules := sudoers{limited: true}
	for _, command := range commands {
		program, arguments, limited := strings.Cut(command, " ")
		pattern := `( .*)?`
		if limited {
			pattern = " " + wildcards.Replace(arguments)
		}
		pattern = `(?s)^` + regexp.QuoteMeta(path.Base(program)) + pattern + `$`
		rules.allowed = append(rules.allowed, regexp.MustCompile(pattern))
	}
	*stateOf[sudoers](s.cluster) = rules
}

// wildcards turns the arguments of a sudoers line into a regular expression. Character classes stay as they are.
var wildcards = strings.NewReplacer(
	"*", ".*", "?", ".", "[!", "[^", ".", `\.`, "^", `\^`, "$", `\$`, "+", `\+`,
	"(", `\(`, ")", `\)`, "{", `\{`, "}", `\}`, "|", `\|`,
)

func (c *console) maySudo(words []string) bool {
	defer c.lock()()
	rules := stateOf[sudoers](c.cluster)
	line := strings.Join(append([]string{path.Base(words[0])}, words[1:]...), " ")
	allows := func(rule *regexp.Regexp) bool { return rule.MatchString(line) }
	return !rules.limited || slices.ContainsFunc(rules.allowed, allows)
}
