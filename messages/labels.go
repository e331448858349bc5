package messages

import "strings"

// Label is the code as metrics and logs spell it, such as "rewind_budget".
func (x RefusalCode) Label() string {
	return strings.ToLower(strings.TrimPrefix(x.String(), "REFUSAL_CODE_"))
}
