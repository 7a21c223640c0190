package contract

import (
	"regexp"
	"time"
)

// An Instant is a time in milliseconds since 1970, the precision of RESOLVE-2.
type Instant int64

// time.Parse alone allows too much: a one-digit hour, a decimal comma, an offset of 24 hours.
var timeForm = regexp.MustCompile(
	`^(\d{4}-\d\d-\d\d)(T\d\d:\d\d:\d\d)(?:(\.\d{1,3})\d*)?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$`)

// ReadInstant reads a decoded JSON value (RESOLVE-9).
func ReadInstant(value any) (Instant, error) {
	invalid := Refusal{Code: "invalid_time", Field: "at"}
	text, _ := value.(string)
	parts := timeForm.FindStringSubmatch(text)
	if parts == nil {
		return 0, invalid
	}
	date, clock, milliseconds, offset := parts[1], parts[2], parts[3], parts[4]
	// On these days an offset could move the instant out of the years 0001 to 9999.
	if (date == "0001-01-01" || date == "9999-12-31") && offset != "Z" {
		return 0, invalid
	}
	parsed, err := time.Parse(time.RFC3339, date+clock+milliseconds+offset)
	if err != nil || parsed.Year() == 0 {
		return 0, invalid
	}
	return Instant(parsed.UnixMilli()), nil
}

// MarshalText writes i in UTC with three decimals (RESOLVE-8).
func (i Instant) MarshalText() ([]byte, error) {
	return []byte(time.UnixMilli(int64(i)).UTC().Format("2006-01-02T15:04:05.000Z")), nil
}
