// Writes a loop's variables in short. It calls none of their methods, as fmt would.

package testing

import (
	"reflect"
	"strconv"
	"strings"
)

// The bytes of one string that are shown, and those after which no further part of a value is.
const crosstabLongestString, crosstabRoom = 40, 80

// crosstabVariables takes each variable's name and then its value.
func crosstabVariables(variables []any) string {
	var parts []string
	for at := 0; at+1 < len(variables); at += 2 {
		name, _ := variables[at].(string)
		parts = append(parts, string(crosstabAppend([]byte(name+"="), reflect.ValueOf(variables[at+1]), 3)))
	}
	return strings.Join(parts, ", ")
}

// crosstabAppend looks into a value to the given depth. It leaves maps alone, since reading one
// that another goroutine is changing ends the program.
func crosstabAppend(text []byte, value reflect.Value, depth int) []byte {
	switch kind := value.Kind(); {
	case kind == reflect.Bool:
		return strconv.AppendBool(text, value.Bool())
	case value.CanInt():
		return strconv.AppendInt(text, value.Int(), 10)
	case value.CanUint():
		return strconv.AppendUint(text, value.Uint(), 10)
	case value.CanFloat():
		return strconv.AppendFloat(text, value.Float(), 'g', -1, value.Type().Bits())
	case kind == reflect.String:
		return crosstabAppendString(text, value.String())
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		return crosstabAppendString(text, string(value.Bytes()))
	case kind == reflect.Invalid:
		return append(text, "nil"...)
	case kind == reflect.Interface:
		return crosstabAppend(text, value.Elem(), depth)
	case depth <= 0:
	// What a pointer within a case leads to may be shared with a running goroutine.
	case kind == reflect.Pointer && (depth == 3 || value.IsNil()):
		return crosstabAppend(text, value.Elem(), depth-1)
	case kind == reflect.Slice || kind == reflect.Array:
		text = append(text, '[')
		for at := 0; at < value.Len(); at++ {
			if text = crosstabSeparate(text); len(text) > crosstabRoom {
				return append(text, "…]"...)
			}
			text = crosstabAppend(text, value.Index(at), depth-1)
		}
		return append(text, ']')
	case kind == reflect.Struct:
		text = append(text, '{')
		for at := 0; at < value.NumField(); at++ {
			if text = crosstabSeparate(text); len(text) > crosstabRoom {
				return append(text, "…}"...)
			}
			text = append(text, value.Type().Field(at).Name+":"...)
			text = crosstabAppend(text, value.Field(at), depth-1)
		}
		return append(text, '}')
	}
	return append(text, "…"...)
}

// crosstabSeparate puts a space before any part but the first.
func crosstabSeparate(text []byte) []byte {
	if last := text[len(text)-1]; last == '[' || last == '{' {
		return text
	}
	return append(text, ' ')
}

func crosstabAppendString(text []byte, whole string) []byte {
	if len(whole) > crosstabLongestString {
		whole = strings.ToValidUTF8(whole[:crosstabLongestString], "") + "…"
	}
	return strconv.AppendQuote(text, whole)
}
