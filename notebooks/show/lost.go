package show

import (
	"cmp"
	"encoding"
	"encoding/gob"
	"fmt"
	"reflect"
)

func encodesItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) || pointer.Implements(reflect.TypeFor[gob.GobEncoder]())
}

// lostField names an unexported field within t that gob would drop in silence, if there is one.
func lostField(t reflect.Type, seen map[reflect.Type]bool) string {
	if seen[t] || encodesItself(t) {
		return ""
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Map:
		return cmp.Or(lostField(t.Key(), seen), lostField(t.Elem(), seen))
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return lostField(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() {
				return fmt.Sprintf("%s of %v", field.Name, t)
			}
			if lost := lostField(field.Type, seen); lost != "" {
				return lost
			}
		}
	}
	return ""
}

// lostPart describes something in v that gob would drop in silence, if there is
// any. It finds what the type alone cannot show, since a nil function is no loss.
func lostPart(v reflect.Value) string {
	if !v.IsValid() || encodesItself(v.Type()) {
		return ""
	}
	var parts []reflect.Value
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return lostPart(v.Elem())
	case reflect.Slice, reflect.Array:
		if v.Type().Elem().Kind() <= reflect.Complex128 { // Numbers are many, and safe.
			return ""
		}
		for _, element := range v.Seq2() {
			parts = append(parts, element)
		}
	case reflect.Map:
		for key, element := range v.Seq2() {
			parts = append(parts, key, element)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if kind := droppedKind(field, value); kind != "" {
				return fmt.Sprintf("the %s in the field %s of %v", kind, field.Name, v.Type())
			}
			if field.IsExported() {
				parts = append(parts, value)
			}
		}
	}
	for _, part := range parts {
		if lost := lostPart(part); lost != "" {
			return lost
		}
	}
	return ""
}

// droppedKind says what a field holds, if gob would leave the field out.
func droppedKind(field reflect.StructField, value reflect.Value) string {
	if value.IsZero() {
		return ""
	}
	for value.Kind() == reflect.Pointer {
		value = value.Elem()
	}
	switch {
	case !field.IsExported(): // lostField cannot see inside an interface.
		return "unexported value"
	case value.Kind() == reflect.Func:
		return "function"
	case value.Kind() == reflect.Chan:
		return "channel"
	case !value.IsValid() || value.Kind() != reflect.Struct && value.IsZero():
		return "pointer to zero"
	}
	return ""
}
