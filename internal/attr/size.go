package attr

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

const sizeUnits = "KMGTP"

var sizeForm = regexp.MustCompile(`(?i)^\s*(\d+(?:\.\d+)?)\s*(?:([KMGTP])(iB|i|B)?|B)?\s*$`)

// ParseSize parses a number of bytes, or text such as "4GiB", "4 gib", "4G" or "1.5GiB". It rejects "4GB",
// because people use that for two different sizes.
func ParseSize(text string) (int64, error) {
	if bytes, err := strconv.ParseUint(text, 10, 63); err == nil {
		return int64(bytes), nil
	}
	parts := sizeForm.FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf(`%q is not a size; write a number of bytes, or text such as "512MiB" or "4GiB"`, text)
	}
	number, unit := parts[1], strings.ToUpper(parts[2])
	if strings.EqualFold(parts[3], "B") {
		return 0, fmt.Errorf(`%q is ambiguous, since %sB may count in 1000s or in 1024s; `+
			`write "%s%siB", or a number of bytes`, text, unit, number, unit)
	}
	size, _ := new(big.Rat).SetString(number)
	if unit != "" {
		size.Mul(size, big.NewRat(1<<(10*(strings.Index(sizeUnits, unit)+1)), 1))
	}
	bytes := new(big.Int).Quo(size.Num(), size.Denom())
	if !bytes.IsInt64() || unit == "" && !size.IsInt() {
		return 0, fmt.Errorf(`%q is not a possible number of bytes; write text such as "4GiB"`, text)
	}
	return bytes.Int64(), nil
}

// FormatSize formats a size in the largest unit that keeps it exact.
func FormatSize(bytes int64) string {
	unit := ""
	for _, next := range sizeUnits {
		if bytes == 0 || bytes%1024 != 0 {
			break
		}
		bytes /= 1024
		unit = string(next) + "iB"
	}
	return strconv.FormatInt(bytes, 10) + unit
}
