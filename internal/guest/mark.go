package guest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Marks are short words that the runtime leaves on a guest, on the engine, for what state cannot tell:
// that a killed run was restarting it, that it has not been seen ready since, and that it is a member of a
// restart group which should run.
// Each ends in a hash of the guest's id, so that a mark which a clone inherits means nothing.
// A driver stores them where it can, and hides them from the attributes.

const (
	groupMarkStart   = "virtform-group-"
	restartMarkStart = "virtform-restart-"
	unreadyMarkStart = "virtform-unready"
)

// markPattern also covers the marks that start with "virtform-disk-", in which a driver may record a rebuild.
var markPattern = regexp.MustCompile(
	`^virtform-(group-[0-9a-f]{10}|restart-[0-9]+|unready|disk-[a-z]+-[0-9a-f]+-[0-9a-f]{10})-[0-9a-f]{6}$`)

// IsMark reports whether a word is one of the runtime's marks.
func IsMark(word string) bool { return markPattern.MatchString(word) }

func markSuffix(id string) string { return "-" + shortHash(id, 6) }

func groupMarkPrefix(group string) string { return groupMarkStart + shortHash(group, 10) }

func groupMark(g *group, id string) string { return g.markPrefix + markSuffix(id) }

func restartMark(number int64, id string) string {
	return fmt.Sprintf("%s%d%s", restartMarkStart, number, markSuffix(id))
}

func unreadyMark(id string) string { return unreadyMarkStart + markSuffix(id) }

// isUnready reports whether the guest has yet to be seen ready after a restart.
func (s Status) isUnready() bool { return slices.Contains(s.Marks, unreadyMark(s.ID)) }

// Interrupted reports whether the marks show a restart that has begun, and has not been seen to its end.
func (s Status) Interrupted() bool { return s.isUnready() || restartNumber(s) > 0 }

// restartNumber returns the number in the guest's restart mark, or 0 if it has none.
func restartNumber(status Status) int64 {
	for _, mark := range status.Marks {
		rest, isRestart := strings.CutPrefix(mark, restartMarkStart)
		if !isRestart {
			continue
		}
		if digits, isOwn := strings.CutSuffix(rest, markSuffix(status.ID)); isOwn {
			number, _ := strconv.ParseInt(digits, 10, 64) // Anything else counts as no mark.
			return number
		}
	}
	return 0
}

func (s Status) inGroup(g *group) bool { return slices.Contains(s.Marks, groupMark(g, s.ID)) }

// groupMarkPrefix returns the prefix of the guest's group mark, or "" if it has none.
func (s Status) groupMarkPrefix() string {
	for _, mark := range s.Marks {
		prefix, isOwn := strings.CutSuffix(mark, markSuffix(s.ID))
		if isOwn && strings.HasPrefix(prefix, groupMarkStart) {
			return prefix
		}
	}
	return ""
}
