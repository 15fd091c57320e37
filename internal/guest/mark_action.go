package guest

import (
	"slices"
	"strings"
	"time"
)

// MarksForAction returns the guest's marks for the time during or after an action's restart. An action cannot
// see the number of the last restart, which is in private state, so it takes a larger one from the clock.
func (s Status) MarksForAction(restarting bool) []string {
	marks := slices.DeleteFunc(slices.Clone(s.Marks), func(mark string) bool {
		return strings.HasPrefix(mark, restartMarkStart)
	})
	if restarting {
		marks = append(marks, restartMark(time.Now().UnixMilli(), s.ID))
	}
	return marks
}
