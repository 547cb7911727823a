package sign

import "testing"

func TestNegative(t *testing.T) {
	if got := Sign(-2); got != -1 {
		t.Errorf("got %d", got)
	}
}

func TestPositive(t *testing.T) {
	if got := Sign(2); got != 1 {
		t.Errorf("got %d", got)
	}
}
