// Package hook tests the private functions of Go's runtime that the hook links to.
package hook

func oneBlock() int { return 1 }
