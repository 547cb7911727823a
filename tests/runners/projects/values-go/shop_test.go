package shop

import "testing"

func checkout(cut *Item) (int, error) {
	return Total([]Item{{"jam", 5}, {"tea", 30}}, map[string]int{"tea": 2, "jam": 1}, cut)
}

func TestTotal(t *testing.T) {
	t.Run("wrong", func(t *testing.T) {
		if got, _ := checkout(&Item{Price: 1}); got != 25 {
			t.Errorf("got %d", got)
		}
	})
}

func TestEmpty(t *testing.T) {
	if _, err := Total(nil, nil, nil); err == nil {
		t.Error("no error")
	}
}

func TestMany(t *testing.T) {
	sum := 0
	for i := 0; i < 1000000; i++ {
		sum += Double(i)
	}
	t.Errorf("got %d", sum)
}

func TestPanics(t *testing.T) {
	checkout(nil)
}
